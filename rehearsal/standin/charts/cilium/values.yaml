operator: {}
