# What the rehearsal of Pulumi.hardened.yaml finds in place.
networks:
  - name: shared
    project: your-host-project
    subnets:
      - name: gke-nodes
        region: us-central1
        range: 10.20.0.0/22
        secondaryRanges: {pods: 10.24.0.0/16, services: 10.25.0.0/20}
