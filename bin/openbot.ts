#!/usr/bin/env node
import { main } from "./program.js";

await main("openbot", process.argv.slice(2));
