#!/usr/bin/env node
import { main } from "./program.js";

await main("openbot-routine", process.argv.slice(2));
