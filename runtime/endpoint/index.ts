export type { TerminalStatus } from "../model/run.js";
export { fileRunStore } from "../stores/file.js";
export { redisRunStore } from "../stores/redis.js";
export type { RunStore } from "../stores/run-store.js";
export { routineEndpoint } from "./endpoint.js";
export type { EndpointOptions, FinishEvent, Hooks, LogEntry, Logger, StartEvent, TurnContext } from "./options.js";
export type { ChatTransport, RoutineTransport, Transport } from "./transport.js";
export { currentTransport, InteractionRequiredError } from "./transport.js";
