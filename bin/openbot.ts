#!/usr/bin/env node
import { launch } from "./launch.js";

launch("openbot", process.argv.slice(2));
