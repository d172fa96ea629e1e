greeting: hello
nodeSelector: {}
