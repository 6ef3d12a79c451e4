export {
  type LifecycleContext,
  type Participant,
  type ParticipantOptions,
  routinesParticipant,
} from "./participant.js";
