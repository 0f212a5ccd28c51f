// KafkaJS's usual loop: run, with eachMessage or eachBatch.
'use strict'

const { Kafka } = require('kafkajs')
const { Part, report } = require('./part')

const OPTIONS = {
  'session.timeout.ms': 'sessionTimeout',
  'heartbeat.interval.ms': 'heartbeatInterval',
  'rebalance.timeout.ms': 'rebalanceTimeout',
  'fetch.max.wait.ms': 'maxWaitTimeInMs',
  'metadata.max.age.ms': 'metadataMaxAge',
}

const part = new Part({ go: () => run().catch(close), stop: () => close() })
let consumer

const numberOf = (key) => (key in part.kafka ? Number(part.kafka[key]) : undefined)

// No event marks a rejoin after an expulsion, but the log does. Its lines keep their default layout.
function watch({ namespace, label, log }) {
  if (log.message.includes('re-joining')) report('holds')
  console.error(JSON.stringify({ level: label, ...log, message: namespace ? `[${namespace}] ${log.message}` : log.message }))
}

const eachMessage = ({ topic, partition, message }) => part.process([topic, partition, message.offset], message.value)

// It sends no heartbeat of its own.
async function eachBatch({ batch: { topic, partition, messages } }) {
  for (const message of messages) await eachMessage({ topic, partition, message })
}

async function close(error) {
  if (error) report('fatal', error.name)
  await consumer.disconnect()
  report('closed')
  process.exit(0)
}

async function run() {
  const kafka = new Kafka({
    brokers: part.kafka['bootstrap.servers'].split(','),
    clientId: part.kafka['client.id'],
    requestTimeout: numberOf('request.timeout.ms'),
    logCreator: () => watch,
  })
  const options = Object.entries(OPTIONS).map(([key, own]) => [own, numberOf(key)])
  consumer = kafka.consumer({ groupId: part.kafka['group.id'], ...Object.fromEntries(options) })
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    const held = Object.entries(payload.memberAssignment)
    report('holds', ...held.flatMap(([topic, numbers]) => numbers.map((number) => `${topic}-${number}`)))
  })
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    report('holds')
    return payload.restart ? report('error', payload.error.name) : close(payload.error)
  })
  await consumer.connect()
  const fromBeginning = part.kafka['auto.offset.reset'] === 'earliest'
  await consumer.subscribe({ topics: part.app.topics.split(','), fromBeginning })
  await consumer.run({
    autoCommitInterval: numberOf('auto.commit.interval.ms'),
    partitionsConsumedConcurrently: numberOf('partitionsConsumedConcurrently'),
    ...(part.kafka.eachBatch === 'true' ? { eachBatch } : { eachMessage }),
  })
}
