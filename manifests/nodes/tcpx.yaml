{{- template "daemon" . }}
      initContainers:
        - name: install
          {{- template "privileged" . }}
          command: [/bin/sh, -ec]
          args:
            - |
              # The plugin's zero-copy sends need more socket option memory than the kernel's default.
              echo 131072 > /proc/sys/net/core/optmem_max
              /scripts/container_entry.sh install --install-nccl
              mkdir -p /usr/local/nvidia/lib64
              cp -r /var/lib/tcpx/lib64/. /usr/local/nvidia/lib64
          volumeMounts:
            - {name: var-lib, mountPath: /var/lib}
            - {name: socket, mountPath: /run/tcpx}
            - {name: bin, mountPath: /usr/local}
      {{- template "idle" }}
      volumes:
        - {name: var-lib, hostPath: {path: /var/lib}}
        - {name: socket, hostPath: {path: /run/tcpx}}
        - {name: bin, hostPath: {path: /home/kubernetes/bin}}
