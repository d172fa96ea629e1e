provider: {name: aws}
serviceAccount: {name: external-dns}
extraArgs: []
