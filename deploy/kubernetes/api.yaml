apiVersion: apps/v1
kind: Deployment
metadata:
  name: quatro-api
spec:
  replicas: 2
  selector:
    # Two releases must not share a Redis. A selector cannot change, so `kubectl apply` refuses to
    # roll another release over this one. See "Upgrade" in docs/guides/running.md.
    matchLabels: { app: quatro-api, release: 3.0.0 }
  template:
    metadata:
      labels: { app: quatro-api, release: 3.0.0 }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8000" }
    spec:
      # Or a Service's address could arrive as one of our QUATRO_* settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 15
      containers:
        - name: api
          image: quatro:3.0.0
          envFrom:
            - secretRef: { name: quatro }
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] } # until the Service has stopped sending requests
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { cpu: "2", memory: 768Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: { medium: Memory } }
---
apiVersion: v1
kind: Service
metadata:
  name: quatro-api
spec:
  selector: { app: quatro-api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quatro-api
spec:
  minAvailable: 1
  selector:
    matchLabels: { app: quatro-api }
