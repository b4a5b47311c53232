apiVersion: apps/v1
kind: Deployment
metadata:
  name: quatro-worker
spec:
  replicas: 2
  selector:
    # Two releases must not share a Redis. A selector cannot change, so `kubectl apply` refuses to
    # roll another release over this one. See "Upgrade" in docs/guides/running.md.
    matchLabels: { app: quatro-worker, release: 3.0.0 }
  template:
    metadata:
      labels: { app: quatro-worker, release: 3.0.0 }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: quatro:3.0.0
          command: [quatro, worker, --alive-file, /tmp/alive]
          envFrom:
            - secretRef: { name: quatro }
          livenessProbe:
            exec: { command: [sh, -c, 'test -n "$(find /tmp/alive -mmin -1)"'] }
            initialDelaySeconds: 20
            periodSeconds: 20
          resources:
            requests: { cpu: 500m, memory: 192Mi }
            limits: { cpu: "2", memory: 384Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: { medium: Memory } }
