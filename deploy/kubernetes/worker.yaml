apiVersion: apps/v1
kind: Deployment
metadata:
  name: quatro-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: quatro-worker }
  template:
    metadata:
      labels: { app: quatro-worker }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: quatro:2.0.0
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
