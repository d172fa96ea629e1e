apiVersion: v2
name: nvidia-dra-driver-gpu
description: A stand-in for NVIDIA's chart, with its keys, its defaults that fail on GKE, and its pods' placement.
version: 25.8.0
