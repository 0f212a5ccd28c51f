// Explores reports in a real browser. scripts/test-browser runs it.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const ODD = `</script><img src=x onerror=alert(1)>"'&é`;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rebalsim-"));
let browser;

function report(name, ...words) {
  execFileSync(process.env.REBALSIM, [...words, "--out", name], { cwd: folder, stdio: "pipe" });
  return path.join(folder, name, "report.html");
}

// The test fails if the page has an error, opens a dialog or asks for anything but itself.
async function open(context, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, ...options });
  const address = pathToFileURL(file).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(dialog.message()));
  page.on("request", (request) => request.url() === address || troubles.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(address);
  if (options.javaScriptEnabled !== false) await page.locator("details figure").first().waitFor({ state: "attached" });
  return page;
}

const part = (page, name) => page.locator(`[data-part=${name}]`).first();
const text = (page, name) => part(page, name).textContent();
const listed = (page, name) => part(page, name).locator("option").allTextContents();
const pictures = (page) => page.locator(".u-wrap > canvas").evaluateAll((all) => all.map((one) => one.toDataURL()));
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

function members(page) {
  return part(page, "momentRows").evaluate((body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent)));
}

async function moveTo(page, title, share) {
  const panel = page.locator(`.panel-title:has(b:text-is("${title}")) + .uplot .u-over`).first();
  const box = await panel.boundingBox();
  await page.mouse.move(box.x + share * box.width, box.y + box.height / 4, { steps: 3 });
}

async function press(page, keys) {
  // oxlint-disable-next-line no-await-in-loop -- the order of the keys matters
  for (const key of keys) await page.keyboard.press(key);
}

let duplicate;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  duplicate = report("duplicate", "run", "sticky-duplicate");
});

after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

test("a drag zooms every panel, and the page gives the command for that view", async (context) => {
  const page = await open(context, duplicate);
  const whole = await pictures(page);
  await moveTo(page, "Lag", 0.25);
  await page.mouse.down();
  await moveTo(page, "Lag", 0.75);
  await page.mouse.up();
  const command = await text(page, "command");
  const [from, to] = command.match(/--from (\S+)s --to (\S+)s/).slice(1).map(Number);
  assert.ok(Math.abs(from - 15) < 0.3 && Math.abs(to - 45) < 0.3, command);
  (await pictures(page)).forEach((picture, i) => assert.ok(picture !== whole[i], `panel ${i} stayed as it was`));
  execFileSync(process.env.REBALSIM, command.split(" ").slice(1), { cwd: path.dirname(duplicate), stdio: "pipe" });
  const closer = await open(context, path.join(path.dirname(duplicate), "closer", "report.html"));
  assert.equal(await text(closer, "command"), command);
  await page.getByRole("button", { name: "Show all" }).click();
  assert.match(await text(page, "command"), /--from 0s --to 60s/);
});

test("pointing tells who owned what, and a click holds the moment", async (context) => {
  const page = await open(context, duplicate);
  await moveTo(page, "Members", 33 / 60);
  assert.deepEqual(await members(page), [["C1", "paused", ""], ["C2", "reading", "test-0"]]);
  assert.match(await text(page, "tip"), /C1: paused/);
  await moveTo(page, "Partitions", 25 / 60);
  await page.mouse.down();
  await page.mouse.up();
  await moveTo(page, "Partitions", 50 / 60);
  assert.equal(await text(page, "momentNotes"), "⚠ Two owners: test-0 (BOTH C1 and C2).");
  await page.mouse.move(0, 0);
  assert.equal(await text(page, "momentNotes"), "No running owner: test-0.");
});

test("a click on an episode jumps to it, and its messages can be stepped through", async (context) => {
  const page = await open(context, duplicate);
  await moveTo(page, "Episodes", 38 / 60);
  await page.mouse.down();
  await page.mouse.up();
  await page.mouse.move(0, 0);
  assert.match(await text(page, "episodeText"), /gave test-0 to BOTH C1 and C2/);
  assert.doesNotMatch(await text(page, "command"), /--to 60s/);
  const place = (await listed(page, "messages")).findIndex((message) => message.includes("gives test-0 to BOTH"));
  await part(page, "messages").selectOption({ index: place - 1 });
  await page.getByRole("button", { name: "Next" }).click();
  const [time, ...words] = (await text(page, "messageText")).split(" ");
  assert.match(words.join(" "), /coordinator: the leader's StickyAssignor gives test-0 to BOTH/);
  assert.equal(await text(page, "momentTime"), time);
});

test("the keyboard alone does all of it", async (context) => {
  const page = await open(context, duplicate);
  await press(page, Array(8).fill("Tab"));
  assert.equal(await page.evaluate(() => document.activeElement.role), "slider");
  await press(page, ["Home", ...Array(4).fill("Shift+ArrowRight"), "ArrowLeft"]);
  assert.equal(await part(page, "panels").getAttribute("aria-valuetext"), "0:23.400");
  await press(page, ["+"]);
  assert.match(await text(page, "command"), /--from 11.7s --to 41.7s/);
  await press(page, ["n", "n", "j", "j", "k"]);
  assert.match(await text(page, "episodeText"), /^C2 started/);
  assert.equal(await text(page, "messageText"), (await listed(page, "messages"))[0]);
  await press(page, ["Tab", "Tab", "ArrowDown"]);
  assert.match(await text(page, "episodeText"), /^C1 paused/);
});

test("a filter leaves a member with its partitions, or a partition with its holders", async (context) => {
  const page = await open(context, report("crash", "run", "crash", "--set", "count=12"));
  const names = async () => (await members(page)).map(([name]) => name);
  await part(page, "memberFilter").fill("app-1");
  assert.deepEqual(await names(), ["app-1"]);
  await part(page, "episodes").selectOption({ index: 0 });
  const messages = await listed(page, "messages");
  assert.ok(messages.some((message) => message.includes("expels app-1")));
  assert.deepEqual(messages.filter((message) => /app-\d+ [→←]/.test(message)), []);
  await part(page, "memberFilter").fill("");
  await part(page, "partitionFilter").fill("orders-1");
  const reads = (await members(page)).map((row) => row[2]);
  assert.deepEqual(reads.filter(Boolean), ["orders-1"]);
  assert.ok(reads.length <= 2);
  await part(page, "partitionFilter").fill("nothing of the kind");
  assert.deepEqual([await names(), await listed(page, "episodes")], [[], []]);
});

test("it fits a phone and a sheet of paper", async (context) => {
  const page = await open(context, duplicate, { viewport: { width: 340, height: 700 }, hasTouch: true });
  await page.getByRole("button", { name: "Zoom in" }).tap();
  await page.locator(".u-over").last().tap();
  assert.match(await text(page, "momentTime"), /^0:4[45]/);
  assert.equal(await overflow(page), 0);
  const wide = await open(context, duplicate);
  await wide.evaluate(() => dispatchEvent(new Event("beforeprint")));
  await wide.emulateMedia({ media: "print" });
  await wide.setViewportSize({ width: 700, height: 1000 });
  assert.equal(await overflow(wide), 0);
  assert.deepEqual([await part(wide, "panels").isVisible(), await part(wide, "memberFilter").isVisible()], [true, false]);
});

test("without scripts it has the fixed picture and the story", async (context) => {
  const page = await open(context, duplicate, { javaScriptEnabled: false });
  assert.ok(await page.getByAltText("timeline").isVisible());
  assert.ok(await page.getByText("The second owner has repeated").isVisible());
  assert.equal(await page.locator("button").count(), 0);
});

test("users' text stays text, and each case links to its run", async (context) => {
  const scenario = { format: 1, name: ODD, duration: "20s", topics: { t: { partitions: 2, rate: 5 } } };
  scenario.consumers = { app: { count: 2, processing: "1ms", config: { "group.id": ODD } }, other: { processing: "1ms" } };
  fs.writeFileSync(path.join(folder, "odd.json"), JSON.stringify(scenario));
  const page = await open(context, report("odd", "compare", "odd.json", "--case", `${ODD}: rate=6`, "--runs", "1"));
  await page.getByRole("link", { name: ODD }).click();
  assert.equal(await page.locator(":target").textContent(), ODD);
  assert.equal(await page.locator(".explorer .panels").count(), 2);
  assert.ok((await members(page)).some((row) => row[2].includes(ODD)));
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("a busy day of 100 pods is under 5 MB, and its last crash has its messages", async (context) => {
  const file = report("day", "run", path.join(__dirname, "busy-day.json"));
  assert.ok(fs.statSync(file).size < 5e6);
  const page = await open(context, file);
  assert.match(await text(page, "detail"), /have every change/);
  await part(page, "onlyGrave").check();
  await part(page, "episodes").selectOption({ index: 0 });
  assert.ok((await listed(page, "messages")).some((message) => message.includes("expels app-40")));
  assert.ok(await part(page, "messageGap").isHidden());
  await part(page, "onlyGrave").uncheck();
  await part(page, "episodes").selectOption({ index: 390 });
  assert.ok(await part(page, "messageGap").isVisible());
});

test("where changes were merged, the page does not claim to know", async (context) => {
  const sets = ["count=1", "partitions=10000", "rate=1", "events=[]", 'gc={"every":"1s","pause":"100ms"}'];
  const page = await open(context, report("merged", "run", "crash", ...sets.flatMap((set) => ["--set", set])));
  await part(page, "partitionFilter").fill("orders-7");
  await moveTo(page, "Partitions", 0.31);
  assert.match(await text(page, "tip"), /orders-7: not kept; around then app\S*, and at times no running owner/);
  assert.equal(await text(page, "momentNotes"), "Owner not kept: orders-7.");
  assert.match(await text(page, "detail"), /changed too often/);
});
