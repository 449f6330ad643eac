# Needs an image built from deploy/Dockerfile, and a token:
#   kubectl create secret generic mazeway --from-file=token
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mazeway
spec:
  selector:
    matchLabels: {app: mazeway}
  template:
    metadata:
      labels: {app: mazeway}
    spec:
      # More than the drain delay and the drain time together.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      # A service named mazeway would otherwise fill the environment with MAZEWAY_* variables.
      enableServiceLinks: false
      containers:
        - name: server
          image: mazeway-server:0.1.0
          env:
            - {name: MAZEWAY_WORKERS, value: "2"}
            - {name: MAZEWAY_MAX_MEMORY, value: 2GiB}
            - {name: MAZEWAY_MAP_CACHE, value: 512MiB}
            - {name: MAZEWAY_DRAIN_DELAY, value: 5s}
            - {name: MAZEWAY_DRAIN_TIME, value: 10s}
            - {name: MAZEWAY_TOKEN_FILE, value: /run/mazeway/token}
            # Metrics ask for no token. This shows them to every pod that can reach this one.
            # - {name: MAZEWAY_METRICS_LISTEN, value: "0.0.0.0:9090"}
          ports:
            - {name: grpc, containerPort: 50051}
          # Kubernetes' gRPC probes speak no TLS. With --tls-cert, use tcpSocket probes.
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            grpc: {port: 50051}
            periodSeconds: 10
            timeoutSeconds: 5
          # The budget, an eighth of it again, the map cache, and 1 GiB.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /run/mazeway, readOnly: true}
      volumes:
        - name: token
          secret: {secretName: mazeway}
---
apiVersion: v1
kind: Service
metadata:
  name: mazeway
spec:
  selector: {app: mazeway}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
# This name has an address for each replica, so that a client can spread its calls over all of them.
apiVersion: v1
kind: Service
metadata:
  name: mazeway-replicas
spec:
  clusterIP: None
  selector: {app: mazeway}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mazeway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mazeway}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
