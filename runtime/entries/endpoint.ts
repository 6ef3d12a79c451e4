export { routineEndpoint } from "../endpoint/endpoint.js";
export type { EndpointOptions } from "../endpoint/options.js";
export type { FailureReason, SkipReason, TerminalStatus } from "../model/ending.js";
export type { FinishEvent, Hooks, LogEntry, Logger, StartEvent, TurnContext } from "../run/options.js";
export { fileRunStore } from "../run/stores/file.js";
export { redisRunStore } from "../run/stores/redis.js";
export type { RunStore } from "../run/stores/run-store.js";
export type { ChatTransport, RoutineTransport, Transport } from "../run/transport.js";
export { currentTransport, InteractionRequiredError, reportOutcome } from "../run/transport.js";
