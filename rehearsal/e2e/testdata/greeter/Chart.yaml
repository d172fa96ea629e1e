apiVersion: v2
name: greeter
description: A user's chart, for tests
version: 1.0.0
