apiVersion: v2
name: bundle
description: The objects in the values, as they are
version: 1.0.0
