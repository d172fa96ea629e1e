{{- template "daemon" . }}
      initContainers:
        - name: prepare-host
          {{- template "privileged" . }}
          # The script runs on the node itself, with the node's own tools.
          command: [nsenter, --all, --target, "1", --, /bin/sh, -ec]
          args:
            - |
              accept="INPUT -p tcp -m tcp -j ACCEPT"
              /sbin/iptables -w -C $accept || /sbin/iptables -w -I $accept
              modprobe import-helper
              for device in /sys/bus/pci/devices/*; do
                [ "$(cat "$device/vendor"):$(cat "$device/device")" = 0x1ae0:0x0084 ] || continue
                aperture="/dev/aperture_devices/${device##*/}"
                mkdir -p "$aperture"
                if mountpoint -q "$aperture"; then umount -R "$aperture"; fi
                mount --bind "$(readlink -f "$device")" "$aperture"
                chmod -R a+r "$aperture"
                chmod a+rw "$aperture"/resource*
              done
        - name: install
          {{- template "privileged" . }}
          command: [/bin/sh, -ec]
          args:
            - |
              chmod +x /scripts/container_entry.sh
              /scripts/container_entry.sh install --install-nccl
              mkdir -p /usr/local/nvidia/lib64
              cp -r /var/lib/tcpxo/lib64/. /usr/local/nvidia/lib64
          volumeMounts:
            - {name: var-lib, mountPath: /var/lib}
            - {name: bin, mountPath: /usr/local}
      {{- template "idle" }}
      volumes:
        - {name: var-lib, hostPath: {path: /var/lib}}
        - {name: bin, hostPath: {path: /home/kubernetes/bin}}
