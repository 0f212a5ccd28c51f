// What the harness asks of one Node process: settings, orders, and the work of records.
// live/member.py describes its input and output.
'use strict'

const fs = require('node:fs')
const readline = require('node:readline')
const { setTimeout: sleep } = require('node:timers/promises')

const SLICE_MS = 20
const FROZEN_MS = 250

const now = () => performance.timeOrigin + performance.now()
const report = (...words) => fs.writeSync(1, `${[Math.round(now() * 1000), ...words].join(' ')}\n`)
const block = (length) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, length)

class Part {
  app = {}
  kafka = {}
  stall = 0
  overslept = 0
  slowFactor = 1
  failingUntil = 0

  // The process ends with the harness.
  constructor({ go, stop }) {
    const orders = {
      app: (key, ...value) => (this.app[key] = value.join(' ')),
      kafka: (key, ...value) => (this.kafka[key] = value.join(' ')),
      stall: (length) => (this.stall += length / 1000),
      slow: (factor) => (this.slowFactor = Number(factor)),
      fail: (until) => (this.failingUntil = Math.max(this.failingUntil, until / 1000)),
      go,
      stop,
    }
    const lines = readline.createInterface({ input: process.stdin })
    lines.on('line', (line) => orders[line.split(' ')[0]](...line.split(' ').slice(1)))
    lines.on('close', () => process.exit(1))
    report('ready')
  }

  // It sleeps in slices, so that time under SIGSTOP is not work, and returns how long it overslept.
  async work(length) {
    let left = length
    while (left > 0) {
      const before = now()
      const slice = Math.min(left, SLICE_MS)
      await (this.app.handler === 'blocks' ? block : sleep)(slice)
      left -= now() - before < FROZEN_MS ? now() - before : slice
    }
    return -left
  }

  // It counts one attempt. All processes share the count, which is the length of a file.
  isPoison(record) {
    const key = ['poison', ...record].join('-')
    if (!(key in this.app)) return false
    const attempts = `${key}-${this.kafka['group.id']}`
    fs.appendFileSync(attempts, '.')
    return fs.statSync(attempts).size <= Number(this.app[key])
  }

  // Each record makes up for what the one before it overslept.
  async attempt(record, value) {
    const own = value.toString().split(' ')[this.app.work_column] / 1000
    const length = own * this.slowFactor + this.stall - this.overslept
    this.stall = this.overslept = 0
    this.overslept = await this.work(length)
    return !this.isPoison(record) && now() >= this.failingUntil
  }

  // It retries in place. A record is its topic, partition and offset.
  async process(record, value) {
    const { attempts, backoff, multiplier, max_backoff: longest } = this.app
    for (let attempt = 1; !(await this.attempt(record, value)); attempt++) {
      report('failed', ...record)
      if (attempt >= Number(attempts)) return report('given_up', ...record)
      await this.work(Math.min(backoff * multiplier ** (attempt - 1), longest))
    }
    return report('processed', ...record)
  }
}

module.exports = { Part, report }
