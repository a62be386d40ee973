// node browser.mjs CHROMIUM OUTPUT JOBS. Requests are answered from this folder, with no server.
import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';

const [executablePath, output, jobs] = process.argv.slice(2);
const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];
const browser = await chromium.launch({ executablePath, args });
const problems = [];
for (const [name, job] of Object.entries(JSON.parse(jobs))) {
  const page = await browser.newPage({ viewport: { width: job.size[0], height: job.size[1] } });
  page.setDefaultTimeout(300_000);
  page.on('pageerror', (error) => problems.push(`${name}: ${error.message}`));
  page.on('console', (line) => line.type() === 'error' && problems.push(`${name}: ${line.text()}`));
  await page.route('**/*', (route) => {
    const { hostname, pathname } = new URL(route.request().url());
    if (pathname === '/favicon.ico') return route.fulfill({ status: 204 });
    const path = decodeURIComponent(new URL(`.${pathname}`, import.meta.url).pathname);
    return hostname === 'localhost' ? route.fulfill({ path }).catch(() => route.abort()) : route.abort();
  });
  const save = (number, data) => writeFileSync(`${output}/${name}_${number}.png`, data);
  if (job.page) {
    // As a visitor sees it: at first, and after a drag.
    await page.goto(`http://localhost/${job.page}`);
    await page.waitForSelector('canvas');
    await page.addStyleTag({ content: 'p { display: none }' });
    save(0, await page.screenshot());
    await page.mouse.move(100, 100);
    await page.mouse.down();
    await page.mouse.move(200, 100);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    save(1, await page.screenshot());
  } else {
    await page.goto('http://localhost/shots.html');
    const urls = await page.evaluate(async (job) => (await import('/shots.js'))[job.draw](job), job);
    urls.forEach((url, number) => save(number, Buffer.from(url.split(',')[1], 'base64')));
  }
  await page.close();
}
await browser.close();
if (problems.length) throw new Error(problems.join('\n'));
