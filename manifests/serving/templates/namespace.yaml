apiVersion: v1
kind: Namespace
metadata:
  name: {{ json .Namespace }}
  annotations:
    {{ template "balancer-timeout" }}
