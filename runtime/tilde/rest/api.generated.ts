// Generated from openapi.yaml by `npm run generate`. Do not edit.

export interface paths {
    "/api/v1/team/{team_id}/automations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["automations-list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/team/{team_id}/automations/{routine_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        get: operations["automations-get"];
        put: operations["automations-put"];
        post?: never;
        delete: operations["automations-delete"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/team/{team_id}/automations/{routine_id}/run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post: operations["automations-run"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/team/{team_id}/automations/{routine_id}/executions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["automations-list-executions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/team/{team_id}/chatkit/agents/{agent_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["chatkit-get-agent"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/team/{team_id}/chatkit/agent-turn-queue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["chatkit-list-agent-turn-queue"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AccessModes: {
            /** @enum {string} */
            visibility?: "team" | "private";
            /** @enum {string} */
            ownership?: "team" | "private";
        };
        TriggerSpec: {
            /** @enum {string} */
            kind: "schedule";
            schedule: string;
        } | {
            /** @enum {string} */
            kind: "event";
            signal_provider_instance_id: string;
            signal_type: string;
            filter?: unknown;
            action?: unknown;
            session_policy?: unknown;
            instruction_policy?: string;
        };
        TriggerInput: components["schemas"]["TriggerSpec"] & {
            /** Format: uuid */
            id: string;
            enabled?: boolean;
            metadata?: unknown;
        };
        Trigger: components["schemas"]["TriggerSpec"] & {
            /** Format: uuid */
            id: string;
            enabled: boolean;
            metadata?: unknown;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
            /** Format: date-time */
            next_run_at?: string | null;
            schedule_description?: string | null;
            /** Format: date-time */
            last_run_at?: string | null;
            /** Format: uuid */
            last_session_id?: string | null;
            last_error?: string | null;
        };
        PutRoutineBody: {
            agent_id: string;
            name: string;
            instruction: string;
            triggers: components["schemas"]["TriggerInput"][];
            enabled?: boolean;
            expected_version?: number | null;
            metadata?: unknown;
            authorization?: components["schemas"]["AccessModes"];
        };
        Routine: {
            /** Format: uuid */
            id: string;
            org_id: string;
            team_id: string;
            authorization: components["schemas"]["AccessModes"];
            created_by_user_id: string;
            agent_id: string;
            name: string;
            instruction: string;
            enabled: boolean;
            version: number;
            triggers: components["schemas"]["Trigger"][];
            metadata?: unknown;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
            /** Format: date-time */
            last_run_at?: string | null;
            /** Format: uuid */
            last_session_id?: string | null;
            last_error?: string | null;
        };
        RoutineExecution: {
            /** Format: uuid */
            id: string;
            /** Format: uuid */
            routine_id: string;
            org_id: string;
            team_id: string;
            status: string;
            /** Format: date-time */
            started_at: string;
            /** Format: date-time */
            completed_at?: string | null;
            error?: string | null;
            /** Format: uuid */
            session_id?: string | null;
            /** Format: uuid */
            trigger_id?: string | null;
            /** Format: uuid */
            signal_delivery_id?: string | null;
        };
        ChatKitAgent: {
            id: string;
            org_id: string;
            team_id: string;
            provider_id: string;
            /** @enum {string} */
            status: "enabled" | "disabled";
            configuration: unknown;
            display_name?: string | null;
            endpoint_url?: string | null;
            concurrency_policy?: string | null;
            timeout_ms?: number | null;
            local_running_endpoint?: unknown;
        };
        /** @enum {string} */
        TurnStatus: "pending" | "running" | "completed" | "failed" | "cancelled";
        Turn: {
            id: string;
            status: components["schemas"]["TurnStatus"];
            /** Format: uuid */
            session_id: string;
            agent_inbox_id: string;
            chat_request: components["schemas"]["ChatRequest"];
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            updated_at: string;
            /** Format: date-time */
            started_at?: string | null;
            /** Format: date-time */
            completed_at?: string | null;
            error_message?: string | null;
        };
        /** @description Also the body that Tilde signs and posts to the agent's endpoint. */
        ChatRequest: {
            messages: components["schemas"]["ChatMessage"][];
            chatId?: string | null;
            execution?: {
                kind: string;
            } | null;
            session?: {
                session_id: string;
            } | null;
        };
        ChatMessage: {
            id: string;
            /** @enum {string} */
            role: "system" | "user" | "assistant";
            /** Format: date-time */
            createdAt?: string | null;
            metadata?: unknown;
            context?: {
                type: string;
            } | null;
            parts: {
                type: string;
                text?: string | null;
            }[];
        };
    };
    responses: {
        /** @description The routine as stored. */
        Routine: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["Routine"];
            };
        };
        /** @description A refusal or failure. */
        Error: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": {
                    name: string;
                    message: string;
                };
            };
        };
    };
    parameters: {
        TeamId: string;
        RoutineId: string;
        PageSize: number;
        PageToken: string;
    };
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    "automations-list": {
        parameters: {
            query?: {
                agent_id?: string;
                page_size?: components["parameters"]["PageSize"];
                next_page_token?: components["parameters"]["PageToken"];
            };
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page of routines. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        items: components["schemas"]["Routine"][];
                        next_page_token?: string | null;
                    };
                };
            };
            default: components["responses"]["Error"];
        };
    };
    "automations-get": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: components["responses"]["Routine"];
            404: components["responses"]["Error"];
            default: components["responses"]["Error"];
        };
    };
    "automations-put": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PutRoutineBody"];
            };
        };
        responses: {
            200: components["responses"]["Routine"];
            400: components["responses"]["Error"];
            default: components["responses"]["Error"];
        };
    };
    "automations-delete": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Whether the routine was removed. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        deleted: boolean;
                    };
                };
            };
            default: components["responses"]["Error"];
        };
    };
    "automations-run": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** Format: uuid */
                    run_id: string;
                };
            };
        };
        responses: {
            /** @description The run, new or already started under this id. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        run_id: string;
                        /** Format: uuid */
                        session_id: string;
                        duplicate: boolean;
                    };
                };
            };
            default: components["responses"]["Error"];
        };
    };
    "automations-list-executions": {
        parameters: {
            query?: {
                page_size?: components["parameters"]["PageSize"];
                next_page_token?: components["parameters"]["PageToken"];
            };
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                routine_id: components["parameters"]["RoutineId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page of executions. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        items: components["schemas"]["RoutineExecution"][];
                        next_page_token?: string | null;
                    };
                };
            };
            default: components["responses"]["Error"];
        };
    };
    "chatkit-get-agent": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
                agent_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The agent. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChatKitAgent"];
                };
            };
            404: components["responses"]["Error"];
            default: components["responses"]["Error"];
        };
    };
    "chatkit-list-agent-turn-queue": {
        parameters: {
            query?: {
                session_id?: string;
                agent_inbox_id?: string;
                status?: components["schemas"]["TurnStatus"];
                page_size?: components["parameters"]["PageSize"];
                next_page_token?: components["parameters"]["PageToken"];
            };
            header?: never;
            path: {
                team_id: components["parameters"]["TeamId"];
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One page of turns. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        items: components["schemas"]["Turn"][];
                        next_page_token?: string | null;
                    };
                };
            };
            default: components["responses"]["Error"];
        };
    };
}
