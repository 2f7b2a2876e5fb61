SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;
    RETURN job_ids;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;
    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;
    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;
    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;
    RETURN _job_id;
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;
 RETURN found_jobs;
END;
$$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE TABLE public.accounts (
    address text NOT NULL COLLATE pg_catalog."C",
    person_id bigint NOT NULL,
    invited boolean NOT NULL,
    handle text COLLATE pg_catalog."C"
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.allowances (
    scope text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    most double precision NOT NULL
);
CREATE TABLE public.approvals (
    id bigint NOT NULL,
    schedule_id text NOT NULL COLLATE pg_catalog."C",
    run_id bigint NOT NULL,
    step_key text NOT NULL COLLATE pg_catalog."C",
    card bigint,
    kind text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    arguments json NOT NULL,
    detail json NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint,
    reminded boolean NOT NULL,
    decided_by bigint,
    edited json,
    result text COLLATE pg_catalog."C",
    told boolean NOT NULL
);
CREATE SEQUENCE public.approvals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.approvals_id_seq OWNED BY public.approvals.id;
CREATE TABLE public.audit (
    id bigint NOT NULL,
    at bigint NOT NULL,
    person_id bigint NOT NULL,
    schedule_id text COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    whom_id bigint,
    detail text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.credentials (
    person_id bigint NOT NULL,
    server text NOT NULL COLLATE pg_catalog."C",
    secret text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    schedule_id text COLLATE pg_catalog."C",
    run_id bigint,
    subject text COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    notice json NOT NULL,
    created_at bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    parts json,
    message_ids json NOT NULL,
    shown json,
    outdated boolean NOT NULL,
    doubts bigint NOT NULL,
    retries bigint NOT NULL,
    trying_since bigint,
    not_before bigint NOT NULL,
    held_up_by text COLLATE pg_catalog."C",
    error text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;
CREATE TABLE public.documents (
    id bigint NOT NULL,
    owner_id bigint NOT NULL,
    agent text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL COLLATE pg_catalog."C",
    summary text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    through_run_id bigint NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.documents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.documents_id_seq OWNED BY public.documents.id;
CREATE TABLE public.drafts (
    id text NOT NULL COLLATE pg_catalog."C",
    person_id bigint NOT NULL,
    content text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    closed boolean NOT NULL
);
CREATE TABLE public.findings (
    id bigint NOT NULL,
    schedule_id text NOT NULL COLLATE pg_catalog."C",
    run_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C",
    severity text NOT NULL COLLATE pg_catalog."C",
    opened_at bigint NOT NULL,
    resolved_at bigint,
    told_severity text COLLATE pg_catalog."C",
    told_at bigint,
    critical_since bigint,
    acknowledged_by text COLLATE pg_catalog."C",
    snoozed_until bigint,
    steady_seconds double precision,
    clear_since bigint,
    note_due boolean NOT NULL,
    attend_at bigint
);
CREATE SEQUENCE public.findings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.findings_id_seq OWNED BY public.findings.id;
CREATE TABLE public.invitations (
    code_hash text NOT NULL COLLATE pg_catalog."C",
    admin boolean NOT NULL,
    made_by bigint NOT NULL,
    links boolean NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.leadership (
    id bigint NOT NULL,
    epoch bigint NOT NULL,
    seen_at bigint
);
CREATE SEQUENCE public.leadership_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.leadership_id_seq OWNED BY public.leadership.id;
CREATE TABLE public.named_chats (
    name text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    named_by bigint NOT NULL,
    is_open boolean NOT NULL
);
CREATE TABLE public.people (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    seen_zone text COLLATE pg_catalog."C",
    admin boolean NOT NULL,
    revoked boolean,
    left_at bigint,
    email text COLLATE pg_catalog."C",
    away_until bigint,
    stand_in_id bigint,
    became_id bigint
);
CREATE SEQUENCE public.people_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.people_id_seq OWNED BY public.people.id;
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.receipts (
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    made text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL
);
CREATE TABLE public.runs (
    id bigint NOT NULL,
    schedule_id text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C",
    actor_id bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    cut_offs bigint NOT NULL,
    due_at bigint NOT NULL,
    ready_at bigint NOT NULL,
    started_at bigint,
    deadline_at bigint,
    lease_until bigint,
    finished_at bigint,
    seconds_spent double precision NOT NULL,
    occurrences bigint NOT NULL,
    late boolean NOT NULL,
    plan text COLLATE pg_catalog."C",
    mandate bigint,
    holds boolean,
    number bigint,
    since bigint,
    instructions text COLLATE pg_catalog."C",
    context text COLLATE pg_catalog."C",
    thread_id bigint,
    thread_name text COLLATE pg_catalog."C",
    reserved json,
    text text COLLATE pg_catalog."C",
    data json,
    files json,
    error text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.schedules (
    id text NOT NULL COLLATE pg_catalog."C",
    owner_id bigint NOT NULL,
    owned_since bigint,
    name text NOT NULL COLLATE pg_catalog."C",
    name_key text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    revision bigint NOT NULL,
    mandate bigint NOT NULL,
    grants json,
    stands_for text COLLATE pg_catalog."C",
    conversation text COLLATE pg_catalog."C",
    trigger_hash text COLLATE pg_catalog."C",
    plan text NOT NULL COLLATE pg_catalog."C",
    recurrence text COLLATE pg_catalog."C",
    zone text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    pause_reason text COLLATE pg_catalog."C",
    resume_at bigint,
    next_run_at bigint,
    run_count bigint NOT NULL,
    covered_until bigint,
    succeeded_at bigint,
    gate_output text COLLATE pg_catalog."C",
    gate_open boolean NOT NULL,
    last_seen text COLLATE pg_catalog."C",
    learned_nothing bigint NOT NULL,
    watchdog_at bigint,
    failed_checks bigint NOT NULL,
    failures bigint NOT NULL,
    failure_causes json,
    delivery_faults json
);
CREATE TABLE public.seen_entries (
    key text NOT NULL COLLATE pg_catalog."C",
    run_id bigint NOT NULL
);
CREATE TABLE public.seen_events (
    id text NOT NULL COLLATE pg_catalog."C",
    seen_at bigint NOT NULL
);
CREATE TABLE public.sent_messages (
    id text NOT NULL COLLATE pg_catalog."C",
    delivery_id bigint NOT NULL
);
CREATE TABLE public.shares (
    schedule_id text NOT NULL COLLATE pg_catalog."C",
    person_id bigint NOT NULL,
    level text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.spending (
    period text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    tokens bigint NOT NULL,
    dollars double precision NOT NULL,
    warned json NOT NULL
);
CREATE TABLE public.steps (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    started_at bigint NOT NULL,
    finished_at bigint,
    detail json NOT NULL,
    result text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.steps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.steps_id_seq OWNED BY public.steps.id;
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C",
    person_id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    expires_at bigint
);
CREATE SEQUENCE public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tokens_id_seq OWNED BY public.tokens.id;
ALTER TABLE ONLY public.approvals ALTER COLUMN id SET DEFAULT nextval('public.approvals_id_seq'::regclass);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.documents ALTER COLUMN id SET DEFAULT nextval('public.documents_id_seq'::regclass);
ALTER TABLE ONLY public.findings ALTER COLUMN id SET DEFAULT nextval('public.findings_id_seq'::regclass);
ALTER TABLE ONLY public.leadership ALTER COLUMN id SET DEFAULT nextval('public.leadership_id_seq'::regclass);
ALTER TABLE ONLY public.people ALTER COLUMN id SET DEFAULT nextval('public.people_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
ALTER TABLE ONLY public.steps ALTER COLUMN id SET DEFAULT nextval('public.steps_id_seq'::regclass);
ALTER TABLE ONLY public.tokens ALTER COLUMN id SET DEFAULT nextval('public.tokens_id_seq'::regclass);
INSERT INTO public.accounts VALUES ('terminal', 1, true, NULL);
INSERT INTO public.accounts VALUES ('telegram:42', 2, true, '@alice_tg');
INSERT INTO public.accounts VALUES ('telegram:43', 3, true, '@bob_tg');
INSERT INTO public.accounts VALUES ('slack:U0ALICE', 4, false, NULL);
INSERT INTO public.accounts VALUES ('slack:U0BOB', 5, false, NULL);
INSERT INTO public.accounts VALUES ('slack:U0ADA', 6, false, NULL);
INSERT INTO public.accounts VALUES ('telegram:44', 7, false, '@ada_tg');
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.allowances VALUES ('person:5', 'daily_dollars', 5);
INSERT INTO public.approvals VALUES (1, 'gq5hpx', 1, '1.1', 1, 'call', 'tickets_close', '{"number": 7}', '{"source": "tickets", "effect": "write", "schema": {"type": "object", "properties": {"number": {"type": "integer"}, "comment": {"default": "", "type": "string"}}, "required": ["number"]}, "note": null, "agents": ["default"], "caution": null, "grantable": true}', 'pending', 1799301606671573, false, NULL, NULL, NULL, false);
INSERT INTO public.approvals VALUES (2, 'khmmmv', 2, '1.1', 2, 'call', 'tickets_close', '{"number": 8}', '{"source": "tickets", "effect": "write", "schema": {"type": "object", "properties": {"number": {"type": "integer"}, "comment": {"default": "", "type": "string"}}, "required": ["number"]}, "note": null, "agents": ["default"], "caution": null, "grantable": true}', 'pending', 1799301607079409, false, NULL, NULL, NULL, false);
INSERT INTO public.approvals VALUES (3, 'crzhps', 3, '1.1', 3, 'question', 'ask_owner', '{"question": "Which?", "choices": ["Red", "Blue"]}', '{}', 'pending', 1799301607475839, false, NULL, NULL, NULL, false);
INSERT INTO public.audit VALUES (1, 1799042401337585, 1, 'gq5hpx', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (2, 1799042401435689, 1, 'gq5hpx', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (3, 1799042406847268, 1, 'khmmmv', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (4, 1799042406875903, 1, 'khmmmv', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (5, 1799042407256919, 1, 'crzhps', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (6, 1799042407312434, 1, 'crzhps', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (7, 1799042407646518, 1, 'd4r286', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (8, 1799042407688425, 1, 'd4r286', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (9, 1799042407985817, 1, 'mwnk6j', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (10, 1799042408021382, 1, 'mwnk6j', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (11, 1799042408296054, 4, 'rdhwbf', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (12, 1799042588647134, 1, 'zwjr6w', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (13, 1799042588688643, 1, 'pc4btg', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (14, 1799042588730126, 1, 'cqc6ft', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (15, 1799042588781975, 1, 'wjk52w', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (16, 1799042588873898, 1, 'c8wpqw', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (17, 1799042588896552, 1, 'ftzf33', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (18, 1799042588944979, 1, 'ftzf33', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (19, 1799042589197780, 1, 'ftzf33', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (20, 1799042589294502, 1, 'ftzf33', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (21, 1799042589395259, 1, 'ftzf33', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (22, 1799042589533323, 1, 'ftzf33', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (23, 1799042589824007, 4, 'pc4btg', 'skipped a run', NULL, NULL);
INSERT INTO public.audit VALUES (24, 1799042589881289, 4, 'cqc6ft', 'paused', NULL, NULL);
INSERT INTO public.audit VALUES (25, 1799042589977287, 4, 'zwjr6w', 'let {} run it', 5, NULL);
INSERT INTO public.audit VALUES (26, 1799042590105905, 6, NULL, 'paused 1 at once', NULL, 'owner 6');
INSERT INTO public.audit VALUES (27, 1799042590179827, 6, NULL, 'set the budget of {}', 5, '$5/day');
INSERT INTO public.audit VALUES (28, 1799042590251919, 7, NULL, 'named a chat', NULL, 'telegram:-1001000000001 ops');
INSERT INTO public.audit VALUES (29, 1799042590303673, 4, 'wjk52w', 'removed', NULL, NULL);
INSERT INTO public.audit VALUES (30, 1799042590439468, 4, NULL, 'made a token', NULL, NULL);
INSERT INTO public.audit VALUES (31, 1799042590505236, 4, 'fsrghv', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (32, 1799042590656007, 4, 'fsrghv', 'made a trigger', NULL, NULL);
INSERT INTO public.audit VALUES (33, 1799042590771573, 1, 'hqvw34', 'created', NULL, NULL);
INSERT INTO public.audit VALUES (34, 1799042590808600, 1, 'hqvw34', 'ran', NULL, NULL);
INSERT INTO public.audit VALUES (35, 1799042591056645, 1, 'zwjr6w', 'ran', NULL, NULL);
INSERT INTO public.credentials VALUES (4, 'inbox', 'dummy-own-secret');
INSERT INTO public.deliveries VALUES (1, 'gq5hpx', NULL, 'approvals:1', 'slack:U0ALICE', '{"kind": "Asking", "schedule_id": "gq5hpx", "schedule_name": "tidy", "run_id": null, "site": null, "card": 1, "questions": false, "owner": "Alice", "expires": "Thu 7 Jan 07:00", "items": [{"id": 1, "tool": "tickets_close", "arguments": {"number": 7}, "state": "pending", "destructive": false, "grantable": true, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}', 1799042406671573, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "tidy asks to make 1 call", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nOwned by Alice. Open until Thu 7 Jan 07:00.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "tickets_close", "styles": ["bold"], "link": null, "mention": null}, {"text": "", "styles": [], "link": null, "mention": null}]}, {"kind": "code", "spans": [{"text": "number: 7", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/queue", "mention": null}]}], "buttons": [{"label": "Approve", "action": "approve:1", "style": "primary"}, {"label": "Edit", "action": "amend:1", "style": "plain"}, {"label": "Deny", "action": "deny:1", "style": "danger"}, {"label": "Deny with reason", "action": "explain:1", "style": "plain"}, {"label": "Always allow this", "action": "always:1", "style": "plain"}]}]', '["1799042406.758612"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (2, 'khmmmv', NULL, 'approvals:2', 'telegram:43', '{"kind": "Asking", "schedule_id": "khmmmv", "schedule_name": "sweep", "run_id": null, "site": null, "card": 2, "questions": false, "owner": "Bob", "expires": "Thu 7 Jan 07:00", "items": [{"id": 2, "tool": "tickets_close", "arguments": {"number": 8}, "state": "pending", "destructive": false, "grantable": true, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}', 1799042407079409, 'sent', 2, '[{"text": "sweep asks to make 1 call\nOwned by Bob. Open until Thu 7 Jan 07:00.\n\ntickets_close\n\nnumber: 8\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 25}, {"type": "bold", "offset": 69, "length": 13}, {"type": "pre", "offset": 84, "length": 9}, {"type": "text_link", "offset": 95, "length": 12, "url": "http://127.0.0.1:39905/queue"}], "buttons": [{"label": "Approve", "action": "approve:2", "style": "primary"}, {"label": "Edit", "action": "amend:2", "style": "plain"}, {"label": "Deny", "action": "deny:2", "style": "danger"}, {"label": "Deny with reason", "action": "explain:2", "style": "plain"}, {"label": "Always allow this", "action": "always:2", "style": "plain"}], "file": null, "file_name": "result.txt"}]', '["43:100"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (10, 'ftzf33', NULL, NULL, 'slack:U0ADA', '{"kind": "Paused", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}', 1799042589601423, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "broken is paused", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nIt failed 5 times in a row. The command exited with status 3.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/schedules/ftzf33", "mention": null}]}], "buttons": [{"label": "Resume", "action": "resume:ftzf33", "style": "primary"}, {"label": "History", "action": "history:ftzf33", "style": "plain"}]}]', '["1799042589.689412"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (11, 'ftzf33', NULL, NULL, 'telegram:44', '{"kind": "Paused", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}', 1799042589601423, 'sent', 2, '[{"text": "broken is paused\nIt failed 5 times in a row. The command exited with status 3.\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 16}, {"type": "text_link", "offset": 80, "length": 12, "url": "http://127.0.0.1:39905/schedules/ftzf33"}], "buttons": [{"label": "Resume", "action": "resume:ftzf33", "style": "primary"}, {"label": "History", "action": "history:ftzf33", "style": "plain"}], "file": null, "file_name": "result.txt"}]', '["44:102"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (13, 'zwjr6w', NULL, NULL, 'slack:U0BOB', '{"kind": "Note", "schedule_id": "zwjr6w", "schedule_name": "", "run_id": null, "site": null, "title": "Alice has shared standup with you", "text": "You may run it.", "buttons": {"Show": "show:zwjr6w"}, "files": {}}', 1799042589977287, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Alice has shared standup with you", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nYou may run it.", "styles": [], "link": null, "mention": null}]}], "buttons": [{"label": "Show", "action": "show:zwjr6w", "style": "plain"}]}]', '["1799042590.025633"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (15, 'zwjr6w', 14, NULL, 'slack:C0SUPPORT', '{"kind": "Result", "schedule_id": "zwjr6w", "schedule_name": "standup", "run_id": null, "site": null, "text": "Gr\u00fc\u00dfe \ud83c\udf0d standup", "form": "typed", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": false, "is_answer": false}', 1799042591255049, 'pending', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Gr\u00fc\u00dfe \ud83c\udf0d standup", "styles": [], "link": null, "mention": null}]}], "buttons": []}]', '[]', NULL, false, 0, 1, 1799042591375771, 1799043191421317, 'Slack asks me to slow down. Try again shortly.', NULL);
INSERT INTO public.deliveries VALUES (3, 'crzhps', NULL, 'approvals:3', 'slack:U0BOB', '{"kind": "Asking", "schedule_id": "crzhps", "schedule_name": "paint", "run_id": null, "site": null, "card": 3, "questions": true, "owner": "Bob", "expires": "Thu 7 Jan 01:00", "items": [{"id": 3, "tool": "ask_owner", "arguments": {"question": "Which?", "choices": ["Red", "Blue"]}, "state": "pending", "destructive": false, "grantable": false, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}', 1799042407475839, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "paint has 1 question", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nOpen until Thu 7 Jan 01:00.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Which?", "styles": ["bold"], "link": null, "mention": null}, {"text": "", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/queue", "mention": null}]}], "buttons": [{"label": "Red", "action": "pick:3:0", "style": "plain"}, {"label": "Blue", "action": "pick:3:1", "style": "plain"}, {"label": "Answer", "action": "answer:3", "style": "plain"}, {"label": "You decide", "action": "leave:3", "style": "plain"}]}]', '["1799042407.548511"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (4, 'd4r286', 4, NULL, 'slack:C0LEADS', '{"kind": "Result", "schedule_id": "d4r286", "schedule_name": "news", "run_id": null, "site": null, "text": "One entry.", "form": "markdown", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": false, "is_answer": false}', 1799042407854271, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "news", "styles": ["bold"], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "One entry.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/runs/4", "mention": null}]}], "buttons": []}]', '["1799042407.906564"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (5, 'mwnk6j', 5, 'finding:1', 'slack:C0SUPPORT', '{"kind": "Alert", "schedule_id": "mwnk6j", "schedule_name": "shop", "run_id": null, "site": null, "finding": 1, "title": "http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key is failing", "detail": "It answered with HTTP 503.", "form": "output", "severity": "critical", "since": "Mon 4 Jan 07:00", "standing": "New", "is_open": true, "mentions": {}}', 1799042408087782, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Critical: http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key is failing", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nshop \u00b7 since Mon 4 Jan 07:00 \u00b7 New", "styles": [], "link": null, "mention": null}]}, {"kind": "code", "spans": [{"text": "It answered with HTTP 503.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/findings", "mention": null}]}], "buttons": [{"label": "Acknowledge", "action": "ack:1", "style": "primary"}, {"label": "Snooze", "action": "snooze:1", "style": "plain"}]}]', '["1799042408.161042"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (6, 'rdhwbf', 6, NULL, 'slack:U0ALICE', '{"kind": "Result", "schedule_id": "rdhwbf", "schedule_name": "stretch", "run_id": null, "site": null, "text": "stretch", "form": "typed", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": true, "is_answer": false}', 1799042588367388, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "stretch", "styles": [], "link": null, "mention": null}]}], "buttons": [{"label": "Done", "action": "done:6", "style": "primary"}, {"label": "Snooze", "action": "later:6", "style": "plain"}]}]', '["1799042588.567846"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (9, 'ftzf33', NULL, NULL, 'terminal', '{"kind": "Failed", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}', 1799042589028675, 'pending', 0, NULL, '[]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (8, 'ftzf33', NULL, NULL, 'telegram:44', '{"kind": "Failed", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}', 1799042589028675, 'sent', 2, '[{"text": "broken failed\nThe command exited with status 3.\nI''ll tell you when it works again, or if it fails for another reason.\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 13}, {"type": "text_link", "offset": 119, "length": 12, "url": "http://127.0.0.1:39905/schedules/ftzf33"}], "buttons": [{"label": "Run now", "action": "run:ftzf33", "style": "plain"}, {"label": "History", "action": "history:ftzf33", "style": "plain"}], "file": null, "file_name": "result.txt"}]', '["44:101"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (7, 'ftzf33', NULL, NULL, 'slack:U0ADA', '{"kind": "Failed", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}', 1799042589028675, 'sent', 2, '[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "broken failed", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nThe command exited with status 3.\nI''ll tell you when it works again, or if it fails for another reason.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:39905/schedules/ftzf33", "mention": null}]}], "buttons": [{"label": "Run now", "action": "run:ftzf33", "style": "plain"}, {"label": "History", "action": "history:ftzf33", "style": "plain"}]}]', '["1799042589.118110"]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (12, 'ftzf33', NULL, NULL, 'terminal', '{"kind": "Paused", "schedule_id": "ftzf33", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}', 1799042589601423, 'pending', 0, NULL, '[]', NULL, false, 0, 0, NULL, 0, NULL, NULL);
INSERT INTO public.documents VALUES (1, 4, 'default', 'schedule:d4r286', 'correction', 'keep it short', 'keep it short', 'keep it short', 0, 1799042590045684);
INSERT INTO public.drafts VALUES ('dc0aa615bcbb03df', 4, '{"options":{"text":"in 2 minutes remind me to stretch","tz":"Europe/Berlin","mentions":{}},"address":"slack:U0ALICE","typed":"in 2 minutes remind me to stretch","edits":null,"reworded":false,"answer_at":null}', 1799042408254658, true);
INSERT INTO public.drafts VALUES ('b5fddee475328559', 4, '{"options":{"text":"every Friday at 16:00 say weekend","tz":"Europe/Berlin","mentions":{}},"address":"slack:C0SUPPORT","typed":"every Friday at 16:00 say weekend","edits":null,"reworded":false,"answer_at":null}', 1799042590348262, false);
INSERT INTO public.findings VALUES (1, 'mwnk6j', 5, 'check', 'http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key is failing', 'It answered with HTTP 503.', 'critical', 1799042408087782, NULL, 'critical', 1799042408087782, 1799042408087782, NULL, NULL, NULL, NULL, false, NULL);
INSERT INTO public.invitations VALUES ('9df922e27b9965803368db47f8c035b14b669d206bdb0a97d549a317deea618a', false, 7, false, 1799647390695080);
INSERT INTO public.leadership VALUES (1, 1, 1799042588345084);
INSERT INTO public.named_chats VALUES ('ops', 'telegram:-1001000000001', 7, true);
INSERT INTO public.people VALUES (1, 'the operator', NULL, NULL, true, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (2, 'Alice', NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (3, 'Bob', NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (4, 'Alice', NULL, 'Europe/Berlin', false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (5, 'Bob', NULL, 'America/New_York', false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (6, 'Ada', NULL, 'Europe/London', false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.people VALUES (7, 'Ada', NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('47996f3c9d1029834099df5867357e218a19820bf8f4325c5aeec16fd0600ee6', 'f6f52ce04d951a67893bd7083c6be97db31cc42ec4e552a0315a87817850bf5a', 'fsrghv', 1799042590505236);
INSERT INTO public.runs VALUES (4, 'd4r286', 'person', 1, 'ok', 1, 0, 1799042407688425, 1799042407688425, 1799042407708327, 1799043307708327, NULL, 1799042407854271, 0, 1, false, '{"job":"agent","text":"read http://127.0.0.1:41859/feed","destinations":{"slack:C0LEADS":"#leads"}}', 1, NULL, 1, 1798956007688425, NULL, NULL, 4, 'news, 4 January 2027 07:00', '{"dollars": 0.2, "tokens": 99640.0}', 'One entry.', NULL, NULL, NULL);
INSERT INTO public.runs VALUES (5, 'mwnk6j', 'person', 1, 'attention', 1, 0, 1799042408021382, 1799042408021382, 1799042408053401, 1799043308053401, NULL, 1799042408087782, 0, 1, false, '{"mode":"alert","failures":1,"job":"check","text":"http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key","destinations":{"slack:C0SUPPORT":"#support"}}', 1, NULL, 1, 1798956008021382, NULL, NULL, NULL, NULL, NULL, 'http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key: It answered with HTTP 503.', NULL, NULL, NULL);
INSERT INTO public.runs VALUES (1, 'gq5hpx', 'person', 1, 'waiting', 1, 0, 1799042401435689, 1799042406671573, 1799042401479777, 1799043301479777, NULL, NULL, 5.191795999999954, 1, false, '{"writes":"ask","job":"agent","text":"tidy","destinations":{"slack:C0SUPPORT":"#support"}}', 1, false, 1, 1798956001435689, NULL, NULL, 1, 'tidy, 4 January 2027 07:00', '{"dollars": 0.2, "tokens": 99760.0}', NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (6, 'rdhwbf', 'clock', 4, 'ok', 0, 0, 1799042529000000, 1799042588367388, 1799042588367388, NULL, NULL, 1799042588367388, 0, 1, false, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, 'stretch', NULL, NULL, NULL);
INSERT INTO public.runs VALUES (7, 'ftzf33', 'person', 1, 'error', 1, 0, 1799042588944979, 1799042588944979, 1799042588985955, 1799043488985955, NULL, 1799042589028675, 0, 1, false, '{"job":"command","text":"exit 3"}', 1, NULL, 1, 1798956188944979, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'The command exited with status 3.');
INSERT INTO public.runs VALUES (2, 'khmmmv', 'person', 1, 'waiting', 1, 0, 1799042406875903, 1799042407079409, 1799042406904583, 1799043306904583, NULL, NULL, 0.17482600000005277, 1, false, '{"writes":"ask","job":"agent","text":"sweep","destinations":{"telegram:43":"Bob"}}', 1, false, 1, 1798956006875903, NULL, NULL, 2, 'sweep, 4 January 2027 07:00', '{"dollars": 0.2, "tokens": 99760.0}', NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (8, 'ftzf33', 'person', 1, 'error', 1, 0, 1799042589197780, 1799042589197780, 1799042589219757, 1799043489219757, NULL, 1799042589240525, 0, 1, false, '{"job":"command","text":"exit 3"}', 1, NULL, 2, 1798956189197780, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'The command exited with status 3.');
INSERT INTO public.runs VALUES (3, 'crzhps', 'person', 1, 'waiting', 1, 0, 1799042407312434, 1799042407475839, 1799042407348669, 1799043307348669, NULL, NULL, 0.12716999999997824, 1, false, '{"job":"agent","text":"paint","destinations":{"slack:U0BOB":"@bob"}}', 1, false, 1, 1798956007312434, NULL, NULL, 3, 'paint, 4 January 2027 01:00', '{"dollars": 0.2, "tokens": 99880.0}', NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (9, 'ftzf33', 'person', 1, 'error', 1, 0, 1799042589294502, 1799042589294502, 1799042589319867, 1799043489319867, NULL, 1799042589341359, 0, 1, false, '{"job":"command","text":"exit 3"}', 1, NULL, 3, 1798956189294502, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'The command exited with status 3.');
INSERT INTO public.runs VALUES (13, 'hqvw34', 'person', 1, 'running', 1, 0, 1799042590808600, 1799042590808600, 1799042590847763, 1799043490847763, NULL, NULL, 0, 1, false, '{"writes":"allow","job":"agent","text":"stop halfway","destinations":{"slack:C0SUPPORT":"#support"}}', 1, NULL, 1, 1798956190808600, NULL, NULL, 13, 'halfway, 4 January 2027 07:03', '{"dollars": 0.2, "tokens": 99760.0}', NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (10, 'ftzf33', 'person', 1, 'error', 1, 0, 1799042589395259, 1799042589395259, 1799042589434355, 1799043489434355, NULL, 1799042589457477, 0, 1, false, '{"job":"command","text":"exit 3"}', 1, NULL, 4, 1798956189395259, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'The command exited with status 3.');
INSERT INTO public.runs VALUES (11, 'ftzf33', 'person', 1, 'error', 1, 0, 1799042589533323, 1799042589533323, 1799042589571761, 1799043489571761, NULL, 1799042589601423, 0, 1, false, '{"job":"command","text":"exit 3"}', 1, NULL, 5, 1798956189533323, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'The command exited with status 3.');
INSERT INTO public.runs VALUES (12, 'pc4btg', 'clock', 4, 'skipped', 0, 0, 1799047800000000, 1799042589824007, NULL, NULL, NULL, 1799042589824007, 0, 1, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Alice skipped it.');
INSERT INTO public.runs VALUES (14, 'zwjr6w', 'person', 1, 'ok', 1, 0, 1799042591056645, 1799042591056645, 1799042591191965, 1799043491191965, NULL, 1799042591255049, 0, 1, false, '{"job":"message","text":"Grüße 🌍 standup","destinations":{"slack:C0SUPPORT":"#support"}}', 1, NULL, 1, 1798788600000000, NULL, NULL, NULL, NULL, NULL, 'Grüße 🌍 standup', NULL, NULL, NULL);
INSERT INTO public.schedules VALUES ('gq5hpx', 4, NULL, 'tidy', 'tidy', 1799042401337585, 1, 1, NULL, NULL, NULL, NULL, '{"writes":"ask","job":"agent","text":"tidy","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799049600000000, 1, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('khmmmv', 3, NULL, 'sweep', 'sweep', 1799042406847268, 1, 1, NULL, NULL, NULL, NULL, '{"writes":"ask","job":"agent","text":"sweep","destinations":{"telegram:43":"Bob"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799049600000000, 1, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('crzhps', 5, NULL, 'paint', 'paint', 1799042407256919, 1, 1, NULL, NULL, NULL, NULL, '{"job":"agent","text":"paint","destinations":{"slack:U0BOB":"@bob"}}', 'DTSTART;TZID=America/New_York:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'America/New_York', 'active', NULL, NULL, 1799071200000000, 1, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('d4r286', 4, NULL, 'news', 'news', 1799042407646518, 1, 1, NULL, NULL, NULL, NULL, '{"job":"agent","text":"read http://127.0.0.1:41859/feed","destinations":{"slack:C0LEADS":"#leads"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799049600000000, 1, NULL, 1799042407688425, NULL, false, 'e0bca8ab', 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('wjk52w', 4, NULL, 'removed', 'removed', 1799042588781975, 2, 2, NULL, NULL, NULL, NULL, '{"job":"message","text":"Grüße 🌍 removed","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0', 'Europe/Berlin', 'removed', NULL, NULL, 1799047800000000, 0, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('mwnk6j', 4, NULL, 'shop', 'shop', 1799042407985817, 1, 1, NULL, NULL, NULL, NULL, '{"mode":"alert","failures":1,"job":"check","text":"http://monitor:dummy-shop-password@127.0.0.1:41859/shop?api_key=dummy-shop-key","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799049600000000, 1, NULL, 1799042408021382, NULL, false, NULL, 0, NULL, 1, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('rdhwbf', 4, NULL, 'stretch', 'stretch', 1799042408296054, 1, 1, NULL, NULL, NULL, NULL, '{"reminder":true,"job":"message","text":"stretch","destinations":{"slack:U0ALICE":"@alice"}}', 'DTSTART;TZID=Europe/Berlin:20270104T070209', 'Europe/Berlin', 'completed', NULL, NULL, NULL, 1, 1799042529000000, 1799042529000000, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('ftzf33', 1, NULL, 'broken', 'broken', 1799042588896552, 2, 1, NULL, NULL, NULL, NULL, '{"job":"command","text":"exit 3"}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'paused', 'It failed 5 times in a row. The command exited with status 3.', NULL, 1799049600000000, 5, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 5, '{"exited with status 3": {"told": ["slack:U0ADA", "telegram:44", "terminal"], "reason": "The command exited with status 3."}}', NULL);
INSERT INTO public.schedules VALUES ('pc4btg', 4, NULL, 'skipped', 'skipped', 1799042588688643, 2, 1, NULL, NULL, NULL, NULL, '{"job":"message","text":"Grüße 🌍 skipped","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799134200000000, 0, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('fsrghv', 4, NULL, 'hooked', 'hooked', 1799042590505236, 2, 1, NULL, NULL, NULL, '727eb8e59adcbd95e4236f4217ffc548131390e96622ef5bdc93201006322551', '{"job":"agent","text":"look into it"}', 'NEVER;TZID=Europe/Berlin', 'Europe/Berlin', 'active', NULL, NULL, NULL, 0, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('cqc6ft', 4, NULL, 'resting', 'resting', 1799042588730126, 2, 2, NULL, NULL, NULL, NULL, '{"job":"message","text":"Grüße 🌍 resting","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0', 'Europe/Berlin', 'paused', 'Paused by Alice until Wed 6 Jan 00:00.', 1799190000000000, 1799047800000000, 0, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('c8wpqw', 6, NULL, 'held', 'held', 1799042588873898, 2, 1, NULL, NULL, NULL, NULL, '{"job":"message","text":"held","destinations":{"slack:U0ADA":"@ada"}}', 'DTSTART;TZID=Europe/London:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/London', 'paused', 'Paused together with others by Ada.', NULL, 1799053200000000, 0, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('hqvw34', 1, NULL, 'halfway', 'halfway', 1799042590771573, 1, 1, NULL, NULL, NULL, NULL, '{"writes":"allow","job":"agent","text":"stop halfway","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799049600000000, 1, NULL, NULL, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.schedules VALUES ('zwjr6w', 4, NULL, 'standup', 'standup', 1799042588647134, 1, 1, NULL, NULL, NULL, NULL, '{"job":"message","text":"Grüße 🌍 standup","destinations":{"slack:C0SUPPORT":"#support"}}', 'DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0', 'Europe/Berlin', 'active', NULL, NULL, 1799047800000000, 1, NULL, 1799042591056645, NULL, false, NULL, 0, NULL, 0, 0, NULL, NULL);
INSERT INTO public.seen_entries VALUES ('6ca837c4690d256427c71a10072427df', 4);
INSERT INTO public.seen_events VALUES ('telegram:7000000001:104', 1799042590204118);
INSERT INTO public.seen_events VALUES ('telegram:7000000001:104:finished', 1799042590262968);
INSERT INTO public.seen_events VALUES ('telegram:7000000001:107', 1799042590676013);
INSERT INTO public.seen_events VALUES ('telegram:7000000001:107:finished', 1799042590706553);
INSERT INTO public.sent_messages VALUES ('slack:C0LEADS#1799042407.906564', 4);
INSERT INTO public.sent_messages VALUES ('slack:C0SUPPORT#1799042408.161042', 5);
INSERT INTO public.shares VALUES ('zwjr6w', 5, 'run');
INSERT INTO public.spending VALUES ('2027-01', 'all', 1200, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'model:1:scripted', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'person:1', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'schedule:hqvw34', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'schedule:gq5hpx', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'all', 1200, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'model:1:scripted', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'person:1', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'schedule:gq5hpx', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'schedule:hqvw34', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'model:3:scripted', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'person:3', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'schedule:khmmmv', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'model:3:scripted', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'person:3', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'schedule:khmmmv', 240, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'model:5:scripted', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'person:5', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'schedule:crzhps', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'model:5:scripted', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'person:5', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'schedule:crzhps', 120, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'model:4:scripted', 600, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'person:4', 600, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01', 'schedule:d4r286', 360, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'model:4:scripted', 600, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'person:4', 600, 0, '[]');
INSERT INTO public.spending VALUES ('2027-01-04', 'schedule:d4r286', 360, 0, '[]');
INSERT INTO public.steps VALUES (1, 1, '1', 'model', 'scripted', 'done', 1799042405029382, 1799042406616876, '{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 7}", "tool_call_id": "call_1", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.594291Z", "request_timestamp": "2027-01-04T06:00:06.567416Z", "duration": "PT0.043244S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (2, 1, '1.1', 'tool', 'tickets_close', 'queued', 1799042406621472, 1799042406639443, '{"arguments": {"number": 7}, "note": null, "source": "tickets", "effect": "write"}', 'Queued for approval, not done. Make any other calls that do not depend on it, and do not repeat it. Then call `wait_for_approvals`, or `report`: either tells you what happened.');
INSERT INTO public.steps VALUES (3, 1, '2', 'model', 'scripted', 'done', 1799042406645376, 1799042406659859, '{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"Closed 7.\"}", "tool_call_id": "call_2", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.654918Z", "request_timestamp": "2027-01-04T06:00:06.645659Z", "duration": "PT0.009869S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (4, 2, '1', 'model', 'scripted', 'done', 1799042406975061, 1799042406999701, '{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 8}", "tool_call_id": "call_3", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.986133Z", "request_timestamp": "2027-01-04T06:00:06.975410Z", "duration": "PT0.011531S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (5, 2, '1.1', 'tool', 'tickets_close', 'queued', 1799042407002517, 1799042407025814, '{"arguments": {"number": 8}, "note": null, "source": "tickets", "effect": "write"}', 'Queued for approval, not done. Make any other calls that do not depend on it, and do not repeat it. Then call `wait_for_approvals`, or `report`: either tells you what happened.');
INSERT INTO public.steps VALUES (6, 2, '2', 'model', 'scripted', 'done', 1799042407028758, 1799042407053174, '{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"Closed 8.\"}", "tool_call_id": "call_4", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:07.041099Z", "request_timestamp": "2027-01-04T06:00:07.029159Z", "duration": "PT0.012745S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (7, 3, '1', 'model', 'scripted', 'done', 1799042407426749, 1799042407453041, '{"response": {"parts": [{"tool_name": "ask_owner", "args": "{\"questions\": [{\"question\": \"Which?\", \"choices\": [\"Red\", \"Blue\"]}]}", "tool_call_id": "call_5", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:07.436144Z", "request_timestamp": "2027-01-04T06:00:07.427055Z", "duration": "PT0.009673S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (8, 3, '1.1', 'tool', 'ask_owner', 'waiting', 1799042407457585, NULL, '{"arguments": {"questions": [{"question": "Which?", "choices": ["Red", "Blue"]}]}, "note": null, "source": "ask_owner", "effect": "read"}', NULL);
INSERT INTO public.steps VALUES (9, 4, '1', 'model', 'scripted', 'done', 1799042407761302, 1799042407783562, '{"response": {"parts": [{"tool_name": "fetch", "args": "{\"url\": \"http://127.0.0.1:41859/feed\"}", "tool_call_id": "call_6", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:07.771809Z", "request_timestamp": "2027-01-04T06:00:07.761550Z", "duration": "PT0.010889S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (10, 4, '1.1', 'tool', 'fetch', 'done', 1799042407787126, 1799042407812864, '{"arguments": {"url": "http://127.0.0.1:41859/feed"}, "note": null, "source": "fetch", "effect": "read", "named_page": true}', '## First
http://127.0.0.1:41859/1');
INSERT INTO public.steps VALUES (11, 4, '2', 'model', 'scripted', 'done', 1799042407814646, 1799042407828439, '{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"One entry.\"}", "tool_call_id": "call_7", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:07.822627Z", "request_timestamp": "2027-01-04T06:00:07.814898Z", "duration": "PT0.008327S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (12, 4, '2.check', 'model', 'scripted', 'done', 1799042407831472, 1799042407848477, '{"response": {"parts": [{"tool_name": "verdict", "args": "{\"complete\": true}", "tool_call_id": "call_8", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:07.837117Z", "request_timestamp": "2027-01-04T06:00:07.831713Z", "duration": "PT0.005983S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', '{"complete":true}');
INSERT INTO public.steps VALUES (13, 13, '1', 'model', 'scripted', 'done', 1799042590896595, 1799042590918078, '{"response": {"parts": [{"tool_name": "tickets_list_open", "args": "{}", "tool_call_id": "call_9", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:03:10.905349Z", "request_timestamp": "2027-01-04T06:03:10.896831Z", "duration": "PT0.009172S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (14, 13, '1.1', 'tool', 'tickets_list_open', 'done', 1799042590924014, 1799042590944156, '{"arguments": {}, "note": null, "source": "tickets", "effect": "read"}', '7: Printer on fire
8: Login is slow
');
INSERT INTO public.steps VALUES (15, 13, '2', 'model', 'scripted', 'done', 1799042590945714, 1799042590960737, '{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 9}", "tool_call_id": "call_10", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:03:10.955042Z", "request_timestamp": "2027-01-04T06:03:10.946008Z", "duration": "PT0.009633S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:34635/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}', NULL);
INSERT INTO public.steps VALUES (16, 13, '2.1', 'tool', 'tickets_close', 'done', 1799042590963737, 1799042590996354, '{"arguments": {"number": 9}, "note": null, "source": "tickets", "effect": "write"}', 'Closed ticket 9.');
INSERT INTO public.tokens VALUES (1, '83259d10bad3454db3fc621854126ecfc1f1d2918ec738e81d272bec24139f43', 4, 'api', '', 1799042590439468, NULL);
INSERT INTO public.tokens VALUES (3, '99ef688088240c882c5af34f61e35c6fa52d9363ac53d4bec21d86d4383fcc05', 4, 'session', '', 1799042590579331, 1800252190579331);
SELECT pg_catalog.setval('public.approvals_id_seq', 3, true);
SELECT pg_catalog.setval('public.audit_id_seq', 35, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 15, true);
SELECT pg_catalog.setval('public.documents_id_seq', 1, true);
SELECT pg_catalog.setval('public.findings_id_seq', 1, true);
SELECT pg_catalog.setval('public.leadership_id_seq', 1, true);
SELECT pg_catalog.setval('public.people_id_seq', 7, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, false);
SELECT pg_catalog.setval('public.runs_id_seq', 14, true);
SELECT pg_catalog.setval('public.steps_id_seq', 16, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 3, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT pk_accounts PRIMARY KEY (address);
ALTER TABLE ONLY public.allowances
    ADD CONSTRAINT pk_allowances PRIMARY KEY (scope, kind);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT pk_approvals PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT pk_audit PRIMARY KEY (id);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT pk_credentials PRIMARY KEY (person_id, server);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT pk_deliveries PRIMARY KEY (id);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT pk_documents PRIMARY KEY (id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT pk_drafts PRIMARY KEY (id);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT pk_findings PRIMARY KEY (id);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT pk_invitations PRIMARY KEY (code_hash);
ALTER TABLE ONLY public.leadership
    ADD CONSTRAINT pk_leadership PRIMARY KEY (id);
ALTER TABLE ONLY public.named_chats
    ADD CONSTRAINT pk_named_chats PRIMARY KEY (name);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT pk_people PRIMARY KEY (id);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT pk_receipts PRIMARY KEY (key);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT pk_schedules PRIMARY KEY (id);
ALTER TABLE ONLY public.seen_entries
    ADD CONSTRAINT pk_seen_entries PRIMARY KEY (key, run_id);
ALTER TABLE ONLY public.seen_events
    ADD CONSTRAINT pk_seen_events PRIMARY KEY (id);
ALTER TABLE ONLY public.sent_messages
    ADD CONSTRAINT pk_sent_messages PRIMARY KEY (id);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT pk_shares PRIMARY KEY (schedule_id, person_id);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT pk_spending PRIMARY KEY (period, scope);
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT pk_steps PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT pk_tokens PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX ix_accounts_person_id ON public.accounts USING btree (person_id);
CREATE INDEX ix_approvals_card ON public.approvals USING btree (card);
CREATE INDEX ix_approvals_of ON public.approvals USING btree (schedule_id, state);
CREATE INDEX ix_approvals_open ON public.approvals USING btree (state, expires_at);
CREATE INDEX ix_approvals_run_id ON public.approvals USING btree (run_id);
CREATE INDEX ix_audit_person_id ON public.audit USING btree (person_id);
CREATE INDEX ix_audit_schedule_id ON public.audit USING btree (schedule_id);
CREATE INDEX ix_deliveries_queue ON public.deliveries USING btree (state, address, id);
CREATE INDEX ix_deliveries_run_id ON public.deliveries USING btree (run_id);
CREATE INDEX ix_deliveries_schedule_id ON public.deliveries USING btree (schedule_id);
CREATE INDEX ix_deliveries_subject ON public.deliveries USING btree (subject);
CREATE INDEX ix_documents_of ON public.documents USING btree (owner_id, agent, subject);
CREATE INDEX ix_drafts_created_at ON public.drafts USING btree (created_at);
CREATE INDEX ix_drafts_person_id ON public.drafts USING btree (person_id);
CREATE INDEX ix_findings_attend_at ON public.findings USING btree (attend_at);
CREATE INDEX ix_findings_of ON public.findings USING btree (schedule_id, key, id);
CREATE INDEX ix_findings_open ON public.findings USING btree (id) WHERE (resolved_at IS NULL);
CREATE INDEX ix_findings_run_id ON public.findings USING btree (run_id);
CREATE INDEX ix_people_stand_in_id ON public.people USING btree (stand_in_id);
CREATE INDEX ix_receipts_at ON public.receipts USING btree (at);
CREATE INDEX ix_runs_history ON public.runs USING btree (schedule_id, id, status, due_at);
CREATE INDEX ix_runs_status ON public.runs USING btree (status);
CREATE INDEX ix_runs_unfinished ON public.runs USING btree (schedule_id, status) WHERE (status = ANY (ARRAY['queued'::text, 'running'::text, 'ready'::text, 'waiting'::text]));
CREATE INDEX ix_runs_window ON public.runs USING btree (status, due_at);
CREATE INDEX ix_schedules_due ON public.schedules USING btree (status, next_run_at, id);
CREATE INDEX ix_schedules_name_key ON public.schedules USING btree (name_key);
CREATE INDEX ix_schedules_of ON public.schedules USING btree (owner_id, status, id);
CREATE INDEX ix_schedules_resuming ON public.schedules USING btree (resume_at) WHERE (resume_at IS NOT NULL);
CREATE INDEX ix_schedules_troubled ON public.schedules USING btree (owner_id) WHERE ((failure_causes IS NOT NULL) OR (delivery_faults IS NOT NULL) OR (watchdog_at IS NOT NULL) OR (learned_nothing >= 5));
CREATE INDEX ix_seen_entries_run_id ON public.seen_entries USING btree (run_id);
CREATE INDEX ix_seen_events_seen_at ON public.seen_events USING btree (seen_at);
CREATE INDEX ix_sent_messages_delivery_id ON public.sent_messages USING btree (delivery_id);
CREATE INDEX ix_shares_person_id ON public.shares USING btree (person_id);
CREATE INDEX ix_tokens_person_id ON public.tokens USING btree (person_id);
CREATE UNIQUE INDEX one_conversation ON public.schedules USING btree (conversation, owner_id) WHERE (conversation IS NOT NULL);
CREATE UNIQUE INDEX one_name_per_owner ON public.schedules USING btree (owner_id, name_key) WHERE (status <> ALL (ARRAY['removed'::text, 'unlisted'::text]));
CREATE UNIQUE INDEX one_open_per_key ON public.findings USING btree (schedule_id, key) WHERE (resolved_at IS NULL);
CREATE UNIQUE INDEX one_run_per_occurrence ON public.runs USING btree (schedule_id, due_at) WHERE (cause = 'clock'::text);
CREATE UNIQUE INDEX one_running_one_queued ON public.runs USING btree (schedule_id, status) WHERE (status = ANY (ARRAY['queued'::text, 'running'::text]));
CREATE UNIQUE INDEX one_schedule_per_trigger ON public.schedules USING btree (trigger_hash) WHERE (trigger_hash IS NOT NULL);
CREATE UNIQUE INDEX one_step_per_key ON public.steps USING btree (run_id, key);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT fk_accounts_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT fk_approvals_decided_by FOREIGN KEY (decided_by) REFERENCES public.people(id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT fk_approvals_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT fk_approvals_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT fk_audit_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT fk_audit_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT fk_audit_whom_id FOREIGN KEY (whom_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT fk_credentials_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT fk_documents_owner_id FOREIGN KEY (owner_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT fk_drafts_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT fk_findings_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT fk_findings_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_made_by FOREIGN KEY (made_by) REFERENCES public.people(id);
ALTER TABLE ONLY public.named_chats
    ADD CONSTRAINT fk_named_chats_named_by FOREIGN KEY (named_by) REFERENCES public.people(id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT fk_people_became_id FOREIGN KEY (became_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT fk_people_stand_in_id FOREIGN KEY (stand_in_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_actor_id FOREIGN KEY (actor_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT fk_schedules_owner_id FOREIGN KEY (owner_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.seen_entries
    ADD CONSTRAINT fk_seen_entries_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sent_messages
    ADD CONSTRAINT fk_sent_messages_delivery_id FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT fk_shares_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT fk_shares_schedule_id FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.steps
    ADD CONSTRAINT fk_steps_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT fk_tokens_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
