# The part of llm-d's InferenceObjective that its endpoint picker reads.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: inferenceobjectives.llm-d.ai
spec:
  group: llm-d.ai
  scope: Namespaced
  names: {kind: InferenceObjective, plural: inferenceobjectives}
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Model, type: string, jsonPath: .spec.poolRef.name}
        - {name: Priority, type: integer, jsonPath: .spec.priority}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [poolRef]
              properties:
                priority: {type: integer, format: int32}
                poolRef:
                  type: object
                  required: [name]
                  properties:
                    group: {type: string, default: inference.networking.k8s.io}
                    kind: {type: string, default: InferencePool}
                    name: {type: string, minLength: 1}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
