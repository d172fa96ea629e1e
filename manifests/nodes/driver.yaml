{{- template "daemon" . }}
      initContainers:
        - name: install
          {{- template "privileged" . }}
          imagePullPolicy: Never
          command: [bash, -ec]
          args:
            - |
              if [ -d /sys/module/nvidia ]; then exit 0; fi
              /cos-gpu-installer install --version=latest
              chmod 755 /root/home/kubernetes/bin/nvidia
          env:
            - {name: ROOT_MOUNT_DIR, value: /root}
            - {name: NVIDIA_INSTALL_DIR_HOST, value: /home/kubernetes/bin/nvidia}
            - {name: NVIDIA_INSTALL_DIR_CONTAINER, value: /usr/local/nvidia}
            - {name: VULKAN_ICD_DIR_HOST, value: /home/kubernetes/bin/nvidia/vulkan/icd.d}
            - {name: VULKAN_ICD_DIR_CONTAINER, value: /etc/vulkan/icd.d}
            - {name: COS_TOOLS_DIR_HOST, value: /var/lib/cos-tools}
            - {name: COS_TOOLS_DIR_CONTAINER, value: /build/cos-tools}
          volumeMounts:
            - {name: root, mountPath: /root}
            - {name: dev, mountPath: /dev}
            - {name: driver, mountPath: /usr/local/nvidia}
            - {name: vulkan, mountPath: /etc/vulkan/icd.d}
            - {name: tools, mountPath: /build/cos-tools}
      {{- template "idle" }}
      volumes:
        - {name: root, hostPath: {path: /}}
        - {name: dev, hostPath: {path: /dev}}
        - {name: driver, hostPath: {path: /home/kubernetes/bin/nvidia}}
        - {name: vulkan, hostPath: {path: /home/kubernetes/bin/nvidia/vulkan/icd.d}}
        - {name: tools, hostPath: {path: /var/lib/cos-tools}}
