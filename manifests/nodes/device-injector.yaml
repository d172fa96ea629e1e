{{- template "daemon" . }}
      containers:
        - name: inject
          {{- template "privileged" . }}
          volumeMounts:
            - {name: dev, mountPath: /dev}
            - {name: nri, mountPath: /var/run/nri}
      volumes:
        - {name: dev, hostPath: {path: /dev}}
        - {name: nri, hostPath: {path: /var/run/nri}}
