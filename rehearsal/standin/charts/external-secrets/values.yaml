installCRDs: true
global: {}
serviceAccount: {name: external-secrets}
