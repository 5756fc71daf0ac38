import type { NatsConnection } from '@nats-io/nats-core';
import { type ErrorCode, isWindrowError, type WindrowError } from '../errors.js';

/** An error that is about particular shards lists them. */
export type ShardError = WindrowError & { shards?: number[] };

export function failure(
  code: ErrorCode,
  message: string,
  more: { cause?: unknown; shards?: number[] } = {},
): ShardError {
  const { shards, ...options } = more;
  return Object.assign(new Error(message, options), { code }, shards && { shards });
}

export function hasCode(error: unknown, code: ErrorCode): error is ShardError {
  return isWindrowError(error) && error.code === code;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Between attempts, in ms. */
export const RETRY_PAUSE = 100;

/** Long enough for a cluster to elect a leader twice. */
export const PATIENCE = 20_000;

// NATS's errors are told apart by their fields, since the connection may come from another copy of its client.
interface NatsError {
  name?: string;
  status?: number;
  code?: number;
  cause?: NatsError;
}

export const isNamed = (error: unknown, name: string): boolean =>
  (error as NatsError | undefined)?.name === name || (error as NatsError | undefined)?.cause?.name === name;

export const isDenied = (error: unknown): boolean => isNamed(error, 'PermissionViolationError');

/** By the numbers of JetStream's API. */
export const isStreamMissing = (error: unknown): boolean => (error as NatsError).code === 10059;
export const isNameTaken = (error: unknown): boolean => (error as NatsError).code === 10058;
/** From 2.11, a replicated stream gives the second where the rival write is still on its way. */
export const isWrongRevision = (error: unknown): boolean => [10071, 10164].includes((error as NatsError).code ?? 0);
export const isUnclustered = (error: unknown): boolean => (error as NatsError).code === 10074;
export const isOutOfConsumers = (error: unknown): boolean => (error as NatsError).code === 10026;
export const isOutOfPeers = (error: unknown): boolean => (error as NatsError).code === 10005;

/** Whether the server has understood a request, and will not do it. */
export const isRefusal = (error: unknown): boolean => isDenied(error) || (error as NatsError).status === 400;

function mayPass(nats: NatsConnection, error: unknown): boolean {
  if (nats.isClosed() || isRefusal(error)) return false;
  // A cluster without a leader answers as a server without JetStream does. A leaf node calls itself a cluster.
  const { jetstream, cluster, server_name } = nats.info ?? {};
  return !isNamed(error, 'JetStreamNotEnabled') || jetstream === true || Boolean(cluster && cluster !== server_name);
}

/** Repeats an attempt while its failure may pass, as it does once a cluster has a new leader. */
export async function persist<T>(
  nats: NatsConnection,
  purpose: string,
  attempt: () => Promise<T>,
  patience = PATIENCE,
  signal?: AbortSignal,
): Promise<T> {
  const deadline = performance.now() + patience;
  for (;;) {
    try {
      return await attempt();
    } catch (cause) {
      if (isWindrowError(cause)) throw cause;
      if (!mayPass(nats, cause) || performance.now() > deadline || signal?.aborted) {
        throw failure('WINDROW_CONNECTION', `Could not ${purpose}. NATS's client says: ${messageOf(cause)}.`, {
          cause,
        });
      }
    }
    await pause(RETRY_PAUSE);
  }
}
