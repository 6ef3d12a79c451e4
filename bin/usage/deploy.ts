import type { Command } from "commander";

export function addDeployCommands(_routine: Command): void {}
