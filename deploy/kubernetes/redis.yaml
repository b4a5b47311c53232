# One persistent Redis. Leave this file out if you have a managed one, Sentinel or a cluster.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: quatro-redis
spec:
  serviceName: quatro-redis
  replicas: 1
  selector:
    matchLabels: { app: quatro-redis }
  template:
    metadata:
      labels: { app: quatro-redis }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsUser: 999, fsGroup: 999 }
      containers:
        - name: redis
          image: redis:7
          args:
            [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction,
             --maxmemory, 1gb, --save, "", --requirepass, $(REDISCLI_AUTH)]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: { name: quatro, key: REDIS_PASSWORD }
          ports:
            - { name: redis, containerPort: 6379 }
          livenessProbe:
            tcpSocket: { port: redis }
          readinessProbe:
            exec: { command: [sh, -c, "redis-cli ping | grep -q PONG"] }
            periodSeconds: 2
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: quatro-redis
spec:
  selector: { app: quatro-redis }
  ports:
    - { name: redis, port: 6379, targetPort: redis }
