apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: parcels
spec:
  replicas: 4
  strategy:
    canary:
      maxSurge: 1
      steps:
        - setWeight: 25
        - pause: {duration: 2m}
        - setWeight: 50
        - pause: {duration: 60}
  template:
    spec:
      containers:
        - name: parcels
          image: example.invalid/parcels:3
          readinessProbe: {httpGet: {port: 8080}}
          env:
            - name: SPRING_KAFKA_CONSUMER_GROUP_ID
              value: parcels
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: parcels
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: parcels}
  minReplicas: 4
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric:
          name: kafka_consumergroup_lag
          selector:
            matchLabels: {consumergroup: parcels, topic: parcel.events}
        target: {type: AverageValue, averageValue: 1k}
  behavior:
    scaleUp:
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: parcel-events
spec:
  topicName: parcel.events
  partitions: 8
