// The tests of the page in Chromium. `../page.rs` writes the pages and runs this.

import "./jobs.mts";
import "./place.mts";
import "./layout.mts";
import { openTab } from "./pages.mts";
import { testTruth } from "./truth.mts";

testTruth(openTab);
