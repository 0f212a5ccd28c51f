apiVersion: v1
kind: ConfigMap
metadata:
  name: billing
data:
  POLL_RECORDS: "25"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
spec:
  replicas: 4
  minReadySeconds: 5
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      terminationGracePeriodSeconds: 45
      containers:
        - name: proxy
          image: registry.secret.example/proxy
        - name: billing
          image: registry.secret.example/billing
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          envFrom:
            - configMapRef: {name: billing}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: KAFKA_PASSWORD
              value: SECRET-0815
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: billing
spec:
  scaleTargetRef:
    name: billing
  minReplicaCount: 2
  maxReplicaCount: 8
  pollingInterval: 10
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: 600
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: broker-1.secret.example:9092
        consumerGroup: billing
        topic: orders
        lagThreshold: "500"
