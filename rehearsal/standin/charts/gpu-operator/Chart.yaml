apiVersion: v2
name: gpu-operator
description: A stand-in for NVIDIA's chart, with its keys and its pods' placement. No operator runs, so there are no operands.
version: v25.10.1
