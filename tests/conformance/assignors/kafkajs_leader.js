// Runs the assigner of KafkaJS: a case on each line of standard input, its result on a line of standard output.
// cases.py describes both.
'use strict'

const { readFileSync } = require('fs')
const { AssignerProtocol, PartitionAssigners } = require('kafkajs')

const IDS_PER_TOPIC = 1000

async function play(line) {
  const [, , topicsText, ...memberTexts] = line.split(' ')
  const sizes = new Map(topicsText.split(',').map(topic => topic.split('=')))
  const names = [...sizes.keys()]
  const members = memberTexts.map(text => {
    const [memberId, , topics] = text.split('/')
    return { memberId, topics: topics.split(',').map(number => names[number]) }
  })
  const cluster = {
    findTopicPartitionMetadata: name =>
      Array.from({ length: Number(sizes.get(name)) }, (_, partitionId) => ({ partitionId })),
  }
  const plan = await PartitionAssigners.roundRobin({ cluster }).assign({ members, topics: members[0].topics })
  const shares = members.map(({ memberId, topics }) => {
    const sent = plan.find(entry => entry.memberId === memberId)
    const given = sent ? AssignerProtocol.MemberAssignment.decode(sent.memberAssignment).assignment : {}
    // A consumer keeps only the topics that it subscribes to.
    return topics.flatMap(name => (given[name] || []).map(number => names.indexOf(name) * IDS_PER_TOPIC + number))
  })
  return shares.map(share => JSON.stringify(share)).join(' ')
}

async function main() {
  for (const line of readFileSync(0, 'utf8').trim().split('\n')) {
    console.log(await play(line))
  }
}

main()
