crds: {enabled: false}
serviceAccount: {name: cert-manager}
webhook: {}
cainjector: {}
startupapicheck: {}
