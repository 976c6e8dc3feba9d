version: 1
rates: {}
