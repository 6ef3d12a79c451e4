import type { Command } from "commander";

export function addOperateCommands(_routine: Command): void {}
