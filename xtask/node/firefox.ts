// Playwright drives only its own build of Firefox, and Puppeteer any.

import puppeteer from "puppeteer-core";
import type { Browser } from "puppeteer-core";

/** Headless, and unable to look up any host. */
export function launchFirefox(executablePath: string): Promise<Browser> {
  const extraPrefsFirefox = {
    "network.dns.disabled": true,
    // The tests change the address far faster than a reader can.
    "dom.navigation.navigationRateLimit.count": 0,
    "dom.navigation.locationChangeRateLimit.count": 0,
  };
  return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, protocolTimeout: 600_000 });
}
