export { type TestOptions, type TestResult, testRoutine } from "./test-routine.js";
