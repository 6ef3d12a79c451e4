#!/usr/bin/env node
import { launch } from "./launch.js";

launch("openbot-routine", process.argv.slice(2));
