{{- template "daemon" . }}
      containers:
        - name: asapd-lite
          image: {{ json .Image }}
          securityContext: {privileged: true}
          command: [/bin/bash, -c]
          args:
            - |
              /usr/local/bin/run_asapd_lite.sh
              sleep 15
              # An address that failed duplicate detection stays dead until its interface is cycled.
              cycled=
              for path in /sys/class/net/*gpu*; do
                interface=${path##*/}
                if ip -6 addr show dev "$interface" | grep -q dadfailed; then
                  ip link set dev "$interface" down
                  ip link set dev "$interface" up
                  cycled="$cycled $interface"
                fi
              done
              if [ -n "$cycled" ]; then echo "restarting after cycling$cycled"; exit 1; fi
              wait
          env:
            - {name: LD_LIBRARY_PATH, value: /asapd-lite/controller}
          resources:
            limits: {hugepages-2Mi: 8Gi, memory: 1Gi}
          readinessProbe:
            httpGet: {path: /healthz, port: 19540}
          livenessProbe:
            httpGet: {path: /healthz, port: 19540}
            initialDelaySeconds: 60
          volumeMounts:
            - {name: huge-pages, mountPath: /hugepages-2Mi}
            - {name: sys, mountPath: /sys}
            - {name: proc, mountPath: /proc}
            - {name: udev-rules, mountPath: /etc/udev/rules.d}
            - {name: udev, mountPath: /run/udev}
            - {name: units, mountPath: /etc/systemd/system}
            - {name: systemd, mountPath: /run/systemd}
            - {name: run, mountPath: /run/asapd-lite}
            - {name: log, mountPath: /var/log/google/asapd-lite}
            - {name: state, mountPath: /var/lib/google/asapd-lite}
      volumes:
        - {name: huge-pages, emptyDir: {medium: HugePages-2Mi}}
        - {name: sys, hostPath: {path: /sys}}
        - {name: proc, hostPath: {path: /proc}}
        - {name: udev-rules, hostPath: {path: /etc/udev/rules.d}}
        - {name: udev, hostPath: {path: /run/udev}}
        - {name: units, hostPath: {path: /etc/systemd/system}}
        - {name: systemd, hostPath: {path: /run/systemd}}
        - {name: run, hostPath: {path: /run/asapd-lite, type: DirectoryOrCreate}}
        - {name: log, hostPath: {path: /var/log/google/asapd-lite, type: DirectoryOrCreate}}
        - {name: state, hostPath: {path: /var/lib/google/asapd-lite, type: DirectoryOrCreate}}
