export { routineEndpoint } from "../endpoint/endpoint.js";
export type {
  EndpointOptions,
  FinishEvent,
  Hooks,
  LogEntry,
  Logger,
  StartEvent,
  TurnContext,
} from "../endpoint/options.js";
export type { ChatTransport, RoutineTransport, Transport } from "../endpoint/transport.js";
export { currentTransport, InteractionRequiredError } from "../endpoint/transport.js";
export type { TerminalStatus } from "../model/ending.js";
export { fileRunStore } from "../run/stores/file.js";
export { redisRunStore } from "../run/stores/redis.js";
export type { RunStore } from "../run/stores/run-store.js";
