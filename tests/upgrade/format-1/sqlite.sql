BEGIN TRANSACTION;
CREATE TABLE accounts (
	address TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	invited BOOLEAN NOT NULL, 
	handle TEXT, 
	CONSTRAINT pk_accounts PRIMARY KEY (address), 
	CONSTRAINT fk_accounts_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "accounts" VALUES('terminal',1,1,NULL);
INSERT INTO "accounts" VALUES('telegram:42',2,1,'@alice_tg');
INSERT INTO "accounts" VALUES('telegram:43',3,1,'@bob_tg');
INSERT INTO "accounts" VALUES('slack:U0ALICE',4,0,NULL);
INSERT INTO "accounts" VALUES('slack:U0BOB',5,0,NULL);
INSERT INTO "accounts" VALUES('slack:U0ADA',6,0,NULL);
INSERT INTO "accounts" VALUES('telegram:44',7,0,'@ada_tg');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE allowances (
	scope TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	most DOUBLE NOT NULL, 
	CONSTRAINT pk_allowances PRIMARY KEY (scope, kind)
);
INSERT INTO "allowances" VALUES('person:5','daily_dollars',5.0);
CREATE TABLE approvals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	step_key TEXT NOT NULL, 
	card INTEGER, 
	kind TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	detail JSON NOT NULL, 
	state TEXT NOT NULL, 
	expires_at BIGINT, 
	reminded BOOLEAN NOT NULL, 
	decided_by INTEGER, 
	edited JSON, 
	result TEXT, 
	told BOOLEAN NOT NULL, 
	CONSTRAINT fk_approvals_decided_by FOREIGN KEY(decided_by) REFERENCES people (id), 
	CONSTRAINT fk_approvals_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_approvals_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE
);
INSERT INTO "approvals" VALUES(1,'ppmwcs',1,'1.1',1,'call','tickets_close','{"number": 7}','{"source": "tickets", "effect": "write", "schema": {"type": "object", "properties": {"number": {"type": "integer"}, "comment": {"default": "", "type": "string"}}, "required": ["number"]}, "note": null, "agents": ["default"], "caution": null, "grantable": true}','pending',1799301605933627,0,NULL,NULL,NULL,0);
INSERT INTO "approvals" VALUES(2,'h3sz2b',2,'1.1',2,'call','tickets_close','{"number": 8}','{"source": "tickets", "effect": "write", "schema": {"type": "object", "properties": {"number": {"type": "integer"}, "comment": {"default": "", "type": "string"}}, "required": ["number"]}, "note": null, "agents": ["default"], "caution": null, "grantable": true}','pending',1799301606189140,0,NULL,NULL,NULL,0);
INSERT INTO "approvals" VALUES(3,'qd5pwb',3,'1.1',3,'question','ask_owner','{"question": "Which?", "choices": ["Red", "Blue"]}','{}','pending',1799301606361538,0,NULL,NULL,NULL,0);
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	person_id INTEGER NOT NULL, 
	schedule_id TEXT, 
	action TEXT NOT NULL, 
	whom_id INTEGER, 
	detail TEXT, 
	CONSTRAINT pk_audit PRIMARY KEY (id), 
	CONSTRAINT fk_audit_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	CONSTRAINT fk_audit_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE, 
	CONSTRAINT fk_audit_whom_id FOREIGN KEY(whom_id) REFERENCES people (id)
);
INSERT INTO "audit" VALUES(1,1799042401315754,1,'ppmwcs','created',NULL,NULL);
INSERT INTO "audit" VALUES(2,1799042401398205,1,'ppmwcs','ran',NULL,NULL);
INSERT INTO "audit" VALUES(3,1799042406078048,1,'h3sz2b','created',NULL,NULL);
INSERT INTO "audit" VALUES(4,1799042406096595,1,'h3sz2b','ran',NULL,NULL);
INSERT INTO "audit" VALUES(5,1799042406262509,1,'qd5pwb','created',NULL,NULL);
INSERT INTO "audit" VALUES(6,1799042406290194,1,'qd5pwb','ran',NULL,NULL);
INSERT INTO "audit" VALUES(7,1799042406440345,1,'p2rwmn','created',NULL,NULL);
INSERT INTO "audit" VALUES(8,1799042406459582,1,'p2rwmn','ran',NULL,NULL);
INSERT INTO "audit" VALUES(9,1799042406650939,1,'bq2xwf','created',NULL,NULL);
INSERT INTO "audit" VALUES(10,1799042406673209,1,'bq2xwf','ran',NULL,NULL);
INSERT INTO "audit" VALUES(11,1799042406807500,4,'ppj3fk','created',NULL,NULL);
INSERT INTO "audit" VALUES(12,1799042586938155,1,'hvh62f','created',NULL,NULL);
INSERT INTO "audit" VALUES(13,1799042586959182,1,'h9b8dh','created',NULL,NULL);
INSERT INTO "audit" VALUES(14,1799042586986744,1,'x7xcbw','created',NULL,NULL);
INSERT INTO "audit" VALUES(15,1799042587005411,1,'pwhn59','created',NULL,NULL);
INSERT INTO "audit" VALUES(16,1799042587029264,1,'xd449b','created',NULL,NULL);
INSERT INTO "audit" VALUES(17,1799042587043768,1,'dpzrdd','created',NULL,NULL);
INSERT INTO "audit" VALUES(18,1799042587063418,1,'dpzrdd','ran',NULL,NULL);
INSERT INTO "audit" VALUES(19,1799042587178765,1,'dpzrdd','ran',NULL,NULL);
INSERT INTO "audit" VALUES(20,1799042587237076,1,'dpzrdd','ran',NULL,NULL);
INSERT INTO "audit" VALUES(21,1799042587291235,1,'dpzrdd','ran',NULL,NULL);
INSERT INTO "audit" VALUES(22,1799042587348723,1,'dpzrdd','ran',NULL,NULL);
INSERT INTO "audit" VALUES(23,1799042587463870,4,'h9b8dh','skipped a run',NULL,NULL);
INSERT INTO "audit" VALUES(24,1799042587513855,4,'x7xcbw','paused',NULL,NULL);
INSERT INTO "audit" VALUES(25,1799042587567898,4,'hvh62f','let {} run it',5,NULL);
INSERT INTO "audit" VALUES(26,1799042587650590,6,NULL,'paused 1 at once',NULL,'owner 6');
INSERT INTO "audit" VALUES(27,1799042587706158,6,NULL,'set the budget of {}',5,'$5/day');
INSERT INTO "audit" VALUES(28,1799042587765715,7,NULL,'named a chat',NULL,'telegram:-1001000000001 ops');
INSERT INTO "audit" VALUES(29,1799042587807466,4,'pwhn59','removed',NULL,NULL);
INSERT INTO "audit" VALUES(30,1799042587943387,4,NULL,'made a token',NULL,NULL);
INSERT INTO "audit" VALUES(31,1799042588003835,4,'b9f64q','created',NULL,NULL);
INSERT INTO "audit" VALUES(32,1799042588083958,4,'b9f64q','made a trigger',NULL,NULL);
INSERT INTO "audit" VALUES(33,1799042588153572,1,'zcgq6z','created',NULL,NULL);
INSERT INTO "audit" VALUES(34,1799042588172348,1,'zcgq6z','ran',NULL,NULL);
INSERT INTO "audit" VALUES(35,1799042588307741,1,'hvh62f','ran',NULL,NULL);
CREATE TABLE credentials (
	person_id INTEGER NOT NULL, 
	server TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	CONSTRAINT pk_credentials PRIMARY KEY (person_id, server), 
	CONSTRAINT fk_credentials_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "credentials" VALUES(4,'inbox','dummy-own-secret');
CREATE TABLE deliveries (
	id INTEGER NOT NULL, 
	schedule_id TEXT, 
	run_id INTEGER, 
	subject TEXT, 
	address TEXT NOT NULL, 
	notice JSON NOT NULL, 
	created_at BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	parts JSON, 
	message_ids JSON NOT NULL, 
	shown JSON, 
	outdated BOOLEAN NOT NULL, 
	doubts INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	trying_since BIGINT, 
	not_before BIGINT NOT NULL, 
	held_up_by TEXT, 
	error TEXT, 
	CONSTRAINT pk_deliveries PRIMARY KEY (id), 
	CONSTRAINT fk_deliveries_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_deliveries_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE
);
INSERT INTO "deliveries" VALUES(1,'ppmwcs',NULL,'approvals:1','slack:U0ALICE','{"kind": "Asking", "schedule_id": "ppmwcs", "schedule_name": "tidy", "run_id": null, "site": null, "card": 1, "questions": false, "owner": "Alice", "expires": "Thu 7 Jan 07:00", "items": [{"id": 1, "tool": "tickets_close", "arguments": {"number": 7}, "state": "pending", "destructive": false, "grantable": true, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}',1799042405933627,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "tidy asks to make 1 call", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nOwned by Alice. Open until Thu 7 Jan 07:00.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "tickets_close", "styles": ["bold"], "link": null, "mention": null}, {"text": "", "styles": [], "link": null, "mention": null}]}, {"kind": "code", "spans": [{"text": "number: 7", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/queue", "mention": null}]}], "buttons": [{"label": "Approve", "action": "approve:1", "style": "primary"}, {"label": "Edit", "action": "amend:1", "style": "plain"}, {"label": "Deny", "action": "deny:1", "style": "danger"}, {"label": "Deny with reason", "action": "explain:1", "style": "plain"}, {"label": "Always allow this", "action": "always:1", "style": "plain"}]}]','["1799042406.004282"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(2,'h3sz2b',NULL,'approvals:2','telegram:43','{"kind": "Asking", "schedule_id": "h3sz2b", "schedule_name": "sweep", "run_id": null, "site": null, "card": 2, "questions": false, "owner": "Bob", "expires": "Thu 7 Jan 07:00", "items": [{"id": 2, "tool": "tickets_close", "arguments": {"number": 8}, "state": "pending", "destructive": false, "grantable": true, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}',1799042406189140,'sent',2,'[{"text": "sweep asks to make 1 call\nOwned by Bob. Open until Thu 7 Jan 07:00.\n\ntickets_close\n\nnumber: 8\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 25}, {"type": "bold", "offset": 69, "length": 13}, {"type": "pre", "offset": 84, "length": 9}, {"type": "text_link", "offset": 95, "length": 12, "url": "http://127.0.0.1:60227/queue"}], "buttons": [{"label": "Approve", "action": "approve:2", "style": "primary"}, {"label": "Edit", "action": "amend:2", "style": "plain"}, {"label": "Deny", "action": "deny:2", "style": "danger"}, {"label": "Deny with reason", "action": "explain:2", "style": "plain"}, {"label": "Always allow this", "action": "always:2", "style": "plain"}], "file": null, "file_name": "result.txt"}]','["43:100"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(3,'qd5pwb',NULL,'approvals:3','slack:U0BOB','{"kind": "Asking", "schedule_id": "qd5pwb", "schedule_name": "paint", "run_id": null, "site": null, "card": 3, "questions": true, "owner": "Bob", "expires": "Thu 7 Jan 01:00", "items": [{"id": 3, "tool": "ask_owner", "arguments": {"question": "Which?", "choices": ["Red", "Blue"]}, "state": "pending", "destructive": false, "grantable": false, "note": null, "caution": null, "edited": false, "decided_by": null, "result": null}]}',1799042406361538,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "paint has 1 question", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nOpen until Thu 7 Jan 01:00.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Which?", "styles": ["bold"], "link": null, "mention": null}, {"text": "", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/queue", "mention": null}]}], "buttons": [{"label": "Red", "action": "pick:3:0", "style": "plain"}, {"label": "Blue", "action": "pick:3:1", "style": "plain"}, {"label": "Answer", "action": "answer:3", "style": "plain"}, {"label": "You decide", "action": "leave:3", "style": "plain"}]}]','["1799042406.399111"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(4,'p2rwmn',4,NULL,'slack:C0LEADS','{"kind": "Result", "schedule_id": "p2rwmn", "schedule_name": "news", "run_id": null, "site": null, "text": "One entry.", "form": "markdown", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": false, "is_answer": false}',1799042406571643,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "news", "styles": ["bold"], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "One entry.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/runs/4", "mention": null}]}], "buttons": []}]','["1799042406.604302"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(5,'bq2xwf',5,'finding:1','slack:C0SUPPORT','{"kind": "Alert", "schedule_id": "bq2xwf", "schedule_name": "shop", "run_id": null, "site": null, "finding": 1, "title": "http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key is failing", "detail": "It answered with HTTP 503.", "form": "output", "severity": "critical", "since": "Mon 4 Jan 07:00", "standing": "New", "is_open": true, "mentions": {}}',1799042406704835,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Critical: http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key is failing", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nshop \u00b7 since Mon 4 Jan 07:00 \u00b7 New", "styles": [], "link": null, "mention": null}]}, {"kind": "code", "spans": [{"text": "It answered with HTTP 503.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/findings", "mention": null}]}], "buttons": [{"label": "Acknowledge", "action": "ack:1", "style": "primary"}, {"label": "Snooze", "action": "snooze:1", "style": "plain"}]}]','["1799042406.738972"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(6,'ppj3fk',6,NULL,'slack:U0ALICE','{"kind": "Result", "schedule_id": "ppj3fk", "schedule_name": "stretch", "run_id": null, "site": null, "text": "stretch", "form": "typed", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": true, "is_answer": false}',1799042586850661,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "stretch", "styles": [], "link": null, "mention": null}]}], "buttons": [{"label": "Done", "action": "done:6", "style": "primary"}, {"label": "Snooze", "action": "later:6", "style": "plain"}]}]','["1799042586.892506"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(7,'dpzrdd',NULL,NULL,'slack:U0ADA','{"kind": "Failed", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}',1799042587096015,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "broken failed", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nThe command exited with status 3.\nI''ll tell you when it works again, or if it fails for another reason.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/schedules/dpzrdd", "mention": null}]}], "buttons": [{"label": "Run now", "action": "run:dpzrdd", "style": "plain"}, {"label": "History", "action": "history:dpzrdd", "style": "plain"}]}]','["1799042587.135863"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(8,'dpzrdd',NULL,NULL,'telegram:44','{"kind": "Failed", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}',1799042587096015,'sent',2,'[{"text": "broken failed\nThe command exited with status 3.\nI''ll tell you when it works again, or if it fails for another reason.\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 13}, {"type": "text_link", "offset": 119, "length": 12, "url": "http://127.0.0.1:60227/schedules/dpzrdd"}], "buttons": [{"label": "Run now", "action": "run:dpzrdd", "style": "plain"}, {"label": "History", "action": "history:dpzrdd", "style": "plain"}], "file": null, "file_name": "result.txt"}]','["44:101"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(9,'dpzrdd',NULL,NULL,'terminal','{"kind": "Failed", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "The command exited with status 3."}',1799042587096015,'pending',0,NULL,'[]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(10,'dpzrdd',NULL,NULL,'slack:U0ADA','{"kind": "Paused", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}',1799042587376129,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "broken is paused", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nIt failed 5 times in a row. The command exited with status 3.", "styles": [], "link": null, "mention": null}]}, {"kind": "text", "spans": [{"text": "Open in duly", "styles": [], "link": "http://127.0.0.1:60227/schedules/dpzrdd", "mention": null}]}], "buttons": [{"label": "Resume", "action": "resume:dpzrdd", "style": "primary"}, {"label": "History", "action": "history:dpzrdd", "style": "plain"}]}]','["1799042587.411348"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(11,'dpzrdd',NULL,NULL,'telegram:44','{"kind": "Paused", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}',1799042587376129,'sent',2,'[{"text": "broken is paused\nIt failed 5 times in a row. The command exited with status 3.\n\nOpen in duly", "entities": [{"type": "bold", "offset": 0, "length": 16}, {"type": "text_link", "offset": 80, "length": 12, "url": "http://127.0.0.1:60227/schedules/dpzrdd"}], "buttons": [{"label": "Resume", "action": "resume:dpzrdd", "style": "primary"}, {"label": "History", "action": "history:dpzrdd", "style": "plain"}], "file": null, "file_name": "result.txt"}]','["44:102"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(12,'dpzrdd',NULL,NULL,'terminal','{"kind": "Paused", "schedule_id": "dpzrdd", "schedule_name": "broken", "run_id": null, "site": null, "reason": "It failed 5 times in a row. The command exited with status 3."}',1799042587376129,'pending',0,NULL,'[]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(13,'hvh62f',NULL,NULL,'slack:U0BOB','{"kind": "Note", "schedule_id": "hvh62f", "schedule_name": "", "run_id": null, "site": null, "title": "Alice has shared standup with you", "text": "You may run it.", "buttons": {"Show": "show:hvh62f"}, "files": {}}',1799042587567898,'sent',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Alice has shared standup with you", "styles": ["bold"], "link": null, "mention": null}, {"text": "\nYou may run it.", "styles": [], "link": null, "mention": null}]}], "buttons": [{"label": "Show", "action": "show:hvh62f", "style": "plain"}]}]','["1799042587.601746"]',NULL,0,0,0,NULL,0,NULL,NULL);
INSERT INTO "deliveries" VALUES(14,'hvh62f',14,NULL,'slack:C0SUPPORT','{"kind": "Result", "schedule_id": "hvh62f", "schedule_name": "standup", "run_id": null, "site": null, "text": "Gr\u00fc\u00dfe \ud83c\udf0d standup", "form": "typed", "status": "ok", "mentions": {}, "late_for": null, "remarks": [], "files": {}, "rehearsal": false, "reminder": false, "is_answer": false}',1799042588346804,'pending',2,'[{"form": "rich", "name": null, "blocks": [{"kind": "text", "spans": [{"text": "Gr\u00fc\u00dfe \ud83c\udf0d standup", "styles": [], "link": null, "mention": null}]}], "buttons": []}]','[]',NULL,0,0,1,1799042588386623,1799043188402731,'Slack asks me to slow down. Try again shortly.',NULL);
CREATE TABLE documents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	owner_id INTEGER NOT NULL, 
	agent TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	title TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	text TEXT NOT NULL, 
	through_run_id INTEGER NOT NULL, 
	created_at BIGINT NOT NULL, 
	CONSTRAINT fk_documents_owner_id FOREIGN KEY(owner_id) REFERENCES people (id)
);
INSERT INTO "documents" VALUES(1,4,'default','schedule:p2rwmn','correction','keep it short','keep it short','keep it short',0,1799042587608252);
CREATE TABLE drafts (
	id TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	content TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	closed BOOLEAN NOT NULL, 
	CONSTRAINT pk_drafts PRIMARY KEY (id), 
	CONSTRAINT fk_drafts_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "drafts" VALUES('7917c3f8e44b87ec',4,'{"options":{"text":"in 2 minutes remind me to stretch","tz":"Europe/Berlin","mentions":{}},"address":"slack:U0ALICE","typed":"in 2 minutes remind me to stretch","edits":null,"reworded":false,"answer_at":null}',1799042406779129,1);
INSERT INTO "drafts" VALUES('6218412afb7a4dc8',4,'{"options":{"text":"every Friday at 16:00 say weekend","tz":"Europe/Berlin","mentions":{}},"address":"slack:C0SUPPORT","typed":"every Friday at 16:00 say weekend","edits":null,"reworded":false,"answer_at":null}',1799042587841785,0);
CREATE TABLE findings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	title TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	severity TEXT NOT NULL, 
	opened_at BIGINT NOT NULL, 
	resolved_at BIGINT, 
	told_severity TEXT, 
	told_at BIGINT, 
	critical_since BIGINT, 
	acknowledged_by TEXT, 
	snoozed_until BIGINT, 
	steady_seconds DOUBLE, 
	clear_since BIGINT, 
	note_due BOOLEAN NOT NULL, 
	attend_at BIGINT, 
	CONSTRAINT fk_findings_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT fk_findings_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE
);
INSERT INTO "findings" VALUES(1,'bq2xwf',5,'check','http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key is failing','It answered with HTTP 503.','critical',1799042406704835,NULL,'critical',1799042406704835,1799042406704835,NULL,NULL,NULL,NULL,0,NULL);
CREATE TABLE invitations (
	code_hash TEXT NOT NULL, 
	admin BOOLEAN NOT NULL, 
	made_by INTEGER NOT NULL, 
	links BOOLEAN NOT NULL, 
	expires_at BIGINT NOT NULL, 
	CONSTRAINT pk_invitations PRIMARY KEY (code_hash), 
	CONSTRAINT fk_invitations_made_by FOREIGN KEY(made_by) REFERENCES people (id)
);
INSERT INTO "invitations" VALUES('aadc2b859099cd2018fab08f5dc40d67a006504faffc6fda9fcc091e9a630d0f',0,7,0,1799647388111298);
CREATE TABLE leadership (
	id INTEGER NOT NULL, 
	epoch INTEGER NOT NULL, 
	seen_at BIGINT, 
	CONSTRAINT pk_leadership PRIMARY KEY (id)
);
INSERT INTO "leadership" VALUES(1,1,1799042586848132);
CREATE TABLE named_chats (
	name TEXT NOT NULL, 
	address TEXT NOT NULL, 
	named_by INTEGER NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	CONSTRAINT pk_named_chats PRIMARY KEY (name), 
	CONSTRAINT fk_named_chats_named_by FOREIGN KEY(named_by) REFERENCES people (id)
);
INSERT INTO "named_chats" VALUES('ops','telegram:-1001000000001',7,1);
CREATE TABLE people (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	zone TEXT, 
	seen_zone TEXT, 
	admin BOOLEAN NOT NULL, 
	revoked BOOLEAN, 
	left_at BIGINT, 
	email TEXT, 
	away_until BIGINT, 
	stand_in_id INTEGER, 
	became_id INTEGER, 
	CONSTRAINT pk_people PRIMARY KEY (id), 
	CONSTRAINT fk_people_became_id FOREIGN KEY(became_id) REFERENCES people (id), 
	CONSTRAINT fk_people_stand_in_id FOREIGN KEY(stand_in_id) REFERENCES people (id)
);
INSERT INTO "people" VALUES(1,'the operator',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(2,'Alice',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(3,'Bob',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(4,'Alice',NULL,'Europe/Berlin',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(5,'Bob',NULL,'America/New_York',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(6,'Ada',NULL,'Europe/London',0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "people" VALUES(7,'Ada',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE receipts (
	"key" TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	made TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	CONSTRAINT pk_receipts PRIMARY KEY ("key")
);
INSERT INTO "receipts" VALUES('47996f3c9d1029834099df5867357e218a19820bf8f4325c5aeec16fd0600ee6','f6f52ce04d951a67893bd7083c6be97db31cc42ec4e552a0315a87817850bf5a','b9f64q',1799042588003835);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	actor_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	cut_offs INTEGER NOT NULL, 
	due_at BIGINT NOT NULL, 
	ready_at BIGINT NOT NULL, 
	started_at BIGINT, 
	deadline_at BIGINT, 
	lease_until BIGINT, 
	finished_at BIGINT, 
	seconds_spent DOUBLE NOT NULL, 
	occurrences INTEGER NOT NULL, 
	late BOOLEAN NOT NULL, 
	"plan" TEXT, 
	mandate INTEGER, 
	holds BOOLEAN, 
	number INTEGER, 
	since BIGINT, 
	instructions TEXT, 
	context TEXT, 
	thread_id INTEGER, 
	thread_name TEXT, 
	reserved JSON, 
	text TEXT, 
	data JSON, 
	files JSON, 
	error TEXT, 
	CONSTRAINT fk_runs_actor_id FOREIGN KEY(actor_id) REFERENCES people (id), 
	CONSTRAINT fk_runs_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,'ppmwcs','person',1,'waiting',1,0,1799042401398205,1799042405933627,1799042401423182,1799043301423182,NULL,NULL,4.51044500000000425643e+00,1,0,'{"writes":"ask","job":"agent","text":"tidy","destinations":{"slack:C0SUPPORT":"#support"}}',1,0,1,1798956001398205,NULL,NULL,1,'tidy, 4 January 2027 07:00','{"dollars": 0.2, "tokens": 99760.0}',NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(2,'h3sz2b','person',1,'waiting',1,0,1799042406096595,1799042406189140,1799042406108115,1799043306108115,NULL,NULL,8.1024999999954161467e-02,1,0,'{"writes":"ask","job":"agent","text":"sweep","destinations":{"telegram:43":"Bob"}}',1,0,1,1798956006096595,NULL,NULL,2,'sweep, 4 January 2027 07:00','{"dollars": 0.2, "tokens": 99760.0}',NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(3,'qd5pwb','person',1,'waiting',1,0,1799042406290194,1799042406361538,1799042406301265,1799043306301265,NULL,NULL,6.02730000000519794411e-02,1,0,'{"job":"agent","text":"paint","destinations":{"slack:U0BOB":"@bob"}}',1,0,1,1798956006290194,NULL,NULL,3,'paint, 4 January 2027 01:00','{"dollars": 0.2, "tokens": 99880.0}',NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(4,'p2rwmn','person',1,'ok',1,0,1799042406459582,1799042406459582,1799042406469397,1799043306469397,NULL,1799042406571643,0.0,1,0,'{"job":"agent","text":"read http://127.0.0.1:43369/feed","destinations":{"slack:C0LEADS":"#leads"}}',1,NULL,1,1798956006459582,NULL,NULL,4,'news, 4 January 2027 07:00','{"dollars": 0.2, "tokens": 99640.0}','One entry.',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(5,'bq2xwf','person',1,'attention',1,0,1799042406673209,1799042406673209,1799042406683579,1799043306683579,NULL,1799042406704835,0.0,1,0,'{"mode":"alert","failures":1,"job":"check","text":"http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key","destinations":{"slack:C0SUPPORT":"#support"}}',1,NULL,1,1798956006673209,NULL,NULL,NULL,NULL,NULL,'http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key: It answered with HTTP 503.',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(6,'ppj3fk','clock',4,'ok',0,0,1799042527000000,1799042586850661,1799042586850661,NULL,NULL,1799042586850661,0.0,1,0,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,'stretch',NULL,NULL,NULL);
INSERT INTO "runs" VALUES(7,'dpzrdd','person',1,'error',1,0,1799042587063418,1799042587063418,1799042587076291,1799043487076291,NULL,1799042587096015,0.0,1,0,'{"job":"command","text":"exit 3"}',1,NULL,1,1798956187063418,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,'The command exited with status 3.');
INSERT INTO "runs" VALUES(8,'dpzrdd','person',1,'error',1,0,1799042587178765,1799042587178765,1799042587188301,1799043487188301,NULL,1799042587204874,0.0,1,0,'{"job":"command","text":"exit 3"}',1,NULL,2,1798956187178765,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,'The command exited with status 3.');
INSERT INTO "runs" VALUES(9,'dpzrdd','person',1,'error',1,0,1799042587237076,1799042587237076,1799042587247320,1799043487247320,NULL,1799042587263018,0.0,1,0,'{"job":"command","text":"exit 3"}',1,NULL,3,1798956187237076,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,'The command exited with status 3.');
INSERT INTO "runs" VALUES(10,'dpzrdd','person',1,'error',1,0,1799042587291235,1799042587291235,1799042587301645,1799043487301645,NULL,1799042587323170,0.0,1,0,'{"job":"command","text":"exit 3"}',1,NULL,4,1798956187291235,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,'The command exited with status 3.');
INSERT INTO "runs" VALUES(11,'dpzrdd','person',1,'error',1,0,1799042587348723,1799042587348723,1799042587358789,1799043487358789,NULL,1799042587376129,0.0,1,0,'{"job":"command","text":"exit 3"}',1,NULL,5,1798956187348723,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,'The command exited with status 3.');
INSERT INTO "runs" VALUES(12,'h9b8dh','clock',4,'skipped',0,0,1799047800000000,1799042587463870,NULL,NULL,NULL,1799042587463870,0.0,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'Alice skipped it.');
INSERT INTO "runs" VALUES(13,'zcgq6z','person',1,'running',1,0,1799042588172348,1799042588172348,1799042588186323,1799043488186323,NULL,NULL,0.0,1,0,'{"writes":"allow","job":"agent","text":"stop halfway","destinations":{"slack:C0SUPPORT":"#support"}}',1,NULL,1,1798956188172348,NULL,NULL,13,'halfway, 4 January 2027 07:03','{"dollars": 0.2, "tokens": 99760.0}',NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(14,'hvh62f','person',1,'ok',1,0,1799042588307741,1799042588307741,1799042588332804,1799043488332804,NULL,1799042588346804,0.0,1,0,'{"job":"message","text":"Grüße 🌍 standup","destinations":{"slack:C0SUPPORT":"#support"}}',1,NULL,1,1798788600000000,NULL,NULL,NULL,NULL,NULL,'Grüße 🌍 standup',NULL,NULL,NULL);
CREATE TABLE schedules (
	id TEXT NOT NULL, 
	owner_id INTEGER NOT NULL, 
	owned_since BIGINT, 
	name TEXT NOT NULL, 
	name_key TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	revision INTEGER NOT NULL, 
	mandate INTEGER NOT NULL, 
	grants JSON, 
	stands_for TEXT, 
	conversation TEXT, 
	trigger_hash TEXT, 
	"plan" TEXT NOT NULL, 
	recurrence TEXT, 
	zone TEXT NOT NULL, 
	status TEXT NOT NULL, 
	pause_reason TEXT, 
	resume_at BIGINT, 
	next_run_at BIGINT, 
	run_count INTEGER NOT NULL, 
	covered_until BIGINT, 
	succeeded_at BIGINT, 
	gate_output TEXT, 
	gate_open BOOLEAN NOT NULL, 
	last_seen TEXT, 
	learned_nothing INTEGER NOT NULL, 
	watchdog_at BIGINT, 
	failed_checks INTEGER NOT NULL, 
	failures INTEGER NOT NULL, 
	failure_causes JSON, 
	delivery_faults JSON, 
	CONSTRAINT pk_schedules PRIMARY KEY (id), 
	CONSTRAINT fk_schedules_owner_id FOREIGN KEY(owner_id) REFERENCES people (id)
)
 WITHOUT ROWID

;
INSERT INTO "schedules" VALUES('b9f64q',4,NULL,'hooked','hooked',1799042588003835,2,1,NULL,NULL,NULL,'b7d4c3b53b4bbce79019be3d4453327d01914deaf156240b8bbeaabe0d2ed64a','{"job":"agent","text":"look into it"}','NEVER;TZID=Europe/Berlin','Europe/Berlin','active',NULL,NULL,NULL,0,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('bq2xwf',4,NULL,'shop','shop',1799042406650939,1,1,NULL,NULL,NULL,NULL,'{"mode":"alert","failures":1,"job":"check","text":"http://monitor:dummy-shop-password@127.0.0.1:43369/shop?api_key=dummy-shop-key","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799049600000000,1,NULL,1799042406673209,NULL,0,NULL,0,NULL,1,0,NULL,NULL);
INSERT INTO "schedules" VALUES('dpzrdd',1,NULL,'broken','broken',1799042587043768,2,1,NULL,NULL,NULL,NULL,'{"job":"command","text":"exit 3"}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','paused','It failed 5 times in a row. The command exited with status 3.',NULL,1799049600000000,5,NULL,NULL,NULL,0,NULL,0,NULL,0,5,'{"exited with status 3": {"told": ["slack:U0ADA", "telegram:44", "terminal"], "reason": "The command exited with status 3."}}',NULL);
INSERT INTO "schedules" VALUES('h3sz2b',3,NULL,'sweep','sweep',1799042406078048,1,1,NULL,NULL,NULL,NULL,'{"writes":"ask","job":"agent","text":"sweep","destinations":{"telegram:43":"Bob"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799049600000000,1,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('h9b8dh',4,NULL,'skipped','skipped',1799042586959182,2,1,NULL,NULL,NULL,NULL,'{"job":"message","text":"Grüße 🌍 skipped","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799134200000000,0,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('hvh62f',4,NULL,'standup','standup',1799042586938155,1,1,NULL,NULL,NULL,NULL,'{"job":"message","text":"Grüße 🌍 standup","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799047800000000,1,NULL,1799042588307741,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('p2rwmn',4,NULL,'news','news',1799042406440345,1,1,NULL,NULL,NULL,NULL,'{"job":"agent","text":"read http://127.0.0.1:43369/feed","destinations":{"slack:C0LEADS":"#leads"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799049600000000,1,NULL,1799042406459582,NULL,0,'c811975f',0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('ppj3fk',4,NULL,'stretch','stretch',1799042406807500,1,1,NULL,NULL,NULL,NULL,'{"reminder":true,"job":"message","text":"stretch","destinations":{"slack:U0ALICE":"@alice"}}','DTSTART;TZID=Europe/Berlin:20270104T070207','Europe/Berlin','completed',NULL,NULL,NULL,1,1799042527000000,1799042527000000,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('ppmwcs',4,NULL,'tidy','tidy',1799042401315754,1,1,NULL,NULL,NULL,NULL,'{"writes":"ask","job":"agent","text":"tidy","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799049600000000,1,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('pwhn59',4,NULL,'removed','removed',1799042587005411,2,2,NULL,NULL,NULL,NULL,'{"job":"message","text":"Grüße 🌍 removed","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0','Europe/Berlin','removed',NULL,NULL,1799047800000000,0,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('qd5pwb',5,NULL,'paint','paint',1799042406262509,1,1,NULL,NULL,NULL,NULL,'{"job":"agent","text":"paint","destinations":{"slack:U0BOB":"@bob"}}','DTSTART;TZID=America/New_York:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','America/New_York','active',NULL,NULL,1799071200000000,1,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('x7xcbw',4,NULL,'resting','resting',1799042586986744,2,2,NULL,NULL,NULL,NULL,'{"job":"message","text":"Grüße 🌍 resting","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=8;BYMINUTE=30;BYSECOND=0','Europe/Berlin','paused','Paused by Alice until Wed 6 Jan 00:00.',1799190000000000,1799047800000000,0,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('xd449b',6,NULL,'held','held',1799042587029264,2,1,NULL,NULL,NULL,NULL,'{"job":"message","text":"held","destinations":{"slack:U0ADA":"@ada"}}','DTSTART;TZID=Europe/London:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/London','paused','Paused together with others by Ada.',NULL,1799053200000000,0,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
INSERT INTO "schedules" VALUES('zcgq6z',1,NULL,'halfway','halfway',1799042588153572,1,1,NULL,NULL,NULL,NULL,'{"writes":"allow","job":"agent","text":"stop halfway","destinations":{"slack:C0SUPPORT":"#support"}}','DTSTART;TZID=Europe/Berlin:19700101T000000
RRULE:FREQ=DAILY;BYHOUR=9;BYMINUTE=0;BYSECOND=0','Europe/Berlin','active',NULL,NULL,1799049600000000,1,NULL,NULL,NULL,0,NULL,0,NULL,0,0,NULL,NULL);
CREATE TABLE seen_entries (
	"key" TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT pk_seen_entries PRIMARY KEY ("key", run_id), 
	CONSTRAINT fk_seen_entries_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "seen_entries" VALUES('af0a3d1b4b2bdf5862d414da11ebafcd',4);
CREATE TABLE seen_events (
	id TEXT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	CONSTRAINT pk_seen_events PRIMARY KEY (id)
);
INSERT INTO "seen_events" VALUES('telegram:7000000001:104',1799042587730997);
INSERT INTO "seen_events" VALUES('telegram:7000000001:104:finished',1799042587774184);
INSERT INTO "seen_events" VALUES('telegram:7000000001:107',1799042588100582);
INSERT INTO "seen_events" VALUES('telegram:7000000001:107:finished',1799042588114778);
CREATE TABLE sent_messages (
	id TEXT NOT NULL, 
	delivery_id INTEGER NOT NULL, 
	CONSTRAINT pk_sent_messages PRIMARY KEY (id), 
	CONSTRAINT fk_sent_messages_delivery_id FOREIGN KEY(delivery_id) REFERENCES deliveries (id) ON DELETE CASCADE
);
INSERT INTO "sent_messages" VALUES('slack:C0LEADS#1799042406.604302',4);
INSERT INTO "sent_messages" VALUES('slack:C0SUPPORT#1799042406.738972',5);
CREATE TABLE shares (
	schedule_id TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	level TEXT NOT NULL, 
	CONSTRAINT pk_shares PRIMARY KEY (schedule_id, person_id), 
	CONSTRAINT fk_shares_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	CONSTRAINT fk_shares_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE CASCADE
);
INSERT INTO "shares" VALUES('hvh62f',5,'run');
CREATE TABLE spending (
	period TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	tokens BIGINT NOT NULL, 
	dollars DOUBLE NOT NULL, 
	warned JSON NOT NULL, 
	CONSTRAINT pk_spending PRIMARY KEY (period, scope)
);
INSERT INTO "spending" VALUES('2027-01','all',1200,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','person:4',600,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','schedule:ppmwcs',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','all',1200,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','person:4',600,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','schedule:ppmwcs',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','model:4:scripted',600,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','model:4:scripted',600,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','person:3',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','schedule:h3sz2b',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','person:3',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','schedule:h3sz2b',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','model:3:scripted',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','model:3:scripted',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','person:5',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','schedule:qd5pwb',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','person:5',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','schedule:qd5pwb',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','model:5:scripted',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','model:5:scripted',120,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','schedule:p2rwmn',360,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','schedule:p2rwmn',360,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','person:1',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','schedule:zcgq6z',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','person:1',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','schedule:zcgq6z',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01','model:1:scripted',240,0.0,'[]');
INSERT INTO "spending" VALUES('2027-01-04','model:1:scripted',240,0.0,'[]');
CREATE TABLE steps (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	started_at BIGINT NOT NULL, 
	finished_at BIGINT, 
	detail JSON NOT NULL, 
	result TEXT, 
	CONSTRAINT pk_steps PRIMARY KEY (id), 
	CONSTRAINT fk_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "steps" VALUES(1,1,'1','model','scripted','done',1799042404557215,1799042405883828,'{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 7}", "tool_call_id": "call_1", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:05.863181Z", "request_timestamp": "2027-01-04T06:00:05.840556Z", "duration": "PT0.038171S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(2,1,'1.1','tool','tickets_close','queued',1799042405887158,1799042405910693,'{"arguments": {"number": 7}, "note": null, "source": "tickets", "effect": "write"}','Queued for approval, not done. Make any other calls that do not depend on it, and do not repeat it. Then call `wait_for_approvals`, or `report`: either tells you what happened.');
INSERT INTO "steps" VALUES(3,1,'2','model','scripted','done',1799042405915709,1799042405928521,'{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"Closed 7.\"}", "tool_call_id": "call_2", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:05.925120Z", "request_timestamp": "2027-01-04T06:00:05.915996Z", "duration": "PT0.009778S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(4,2,'1','model','scripted','done',1799042406143563,1799042406155393,'{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 8}", "tool_call_id": "call_3", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.153167Z", "request_timestamp": "2027-01-04T06:00:06.143802Z", "duration": "PT0.009991S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(5,2,'1.1','tool','tickets_close','queued',1799042406156883,1799042406163953,'{"arguments": {"number": 8}, "note": null, "source": "tickets", "effect": "write"}','Queued for approval, not done. Make any other calls that do not depend on it, and do not repeat it. Then call `wait_for_approvals`, or `report`: either tells you what happened.');
INSERT INTO "steps" VALUES(6,2,'2','model','scripted','done',1799042406173731,1799042406184664,'{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"Closed 8.\"}", "tool_call_id": "call_4", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.182240Z", "request_timestamp": "2027-01-04T06:00:06.173990Z", "duration": "PT0.008894S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(7,3,'1','model','scripted','done',1799042406341269,1799042406352028,'{"response": {"parts": [{"tool_name": "ask_owner", "args": "{\"questions\": [{\"question\": \"Which?\", \"choices\": [\"Red\", \"Blue\"]}]}", "tool_call_id": "call_5", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.349225Z", "request_timestamp": "2027-01-04T06:00:06.341539Z", "duration": "PT0.008288S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(8,3,'1.1','tool','ask_owner','waiting',1799042406353485,NULL,'{"arguments": {"questions": [{"question": "Which?", "choices": ["Red", "Blue"]}]}, "note": null, "source": "ask_owner", "effect": "read"}',NULL);
INSERT INTO "steps" VALUES(9,4,'1','model','scripted','done',1799042406506757,1799042406518167,'{"response": {"parts": [{"tool_name": "fetch", "args": "{\"url\": \"http://127.0.0.1:43369/feed\"}", "tool_call_id": "call_6", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.515933Z", "request_timestamp": "2027-01-04T06:00:06.507006Z", "duration": "PT0.009543S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(10,4,'1.1','tool','fetch','done',1799042406519648,1799042406547816,'{"arguments": {"url": "http://127.0.0.1:43369/feed"}, "note": null, "source": "fetch", "effect": "read", "named_page": true}','## First
http://127.0.0.1:43369/1');
INSERT INTO "steps" VALUES(11,4,'2','model','scripted','done',1799042406549059,1799042406559950,'{"response": {"parts": [{"tool_name": "report", "args": "{\"status\": \"ok\", \"text\": \"One entry.\"}", "tool_call_id": "call_7", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.557348Z", "request_timestamp": "2027-01-04T06:00:06.549333Z", "duration": "PT0.008576S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(12,4,'2.check','model','scripted','done',1799042406561903,1799042406569465,'{"response": {"parts": [{"tool_name": "verdict", "args": "{\"complete\": true}", "tool_call_id": "call_8", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:00:06.567179Z", "request_timestamp": "2027-01-04T06:00:06.562101Z", "duration": "PT0.005608S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}','{"complete":true}');
INSERT INTO "steps" VALUES(13,13,'1','model','scripted','done',1799042588223804,1799042588233623,'{"response": {"parts": [{"tool_name": "tickets_list_open", "args": "{}", "tool_call_id": "call_9", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:03:08.231099Z", "request_timestamp": "2027-01-04T06:03:08.224071Z", "duration": "PT0.007542S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(14,13,'1.1','tool','tickets_list_open','done',1799042588235326,1799042588247384,'{"arguments": {}, "note": null, "source": "tickets", "effect": "read"}','7: Printer on fire
8: Login is slow
');
INSERT INTO "steps" VALUES(15,13,'2','model','scripted','done',1799042588249414,1799042588262305,'{"response": {"parts": [{"tool_name": "tickets_close", "args": "{\"number\": 9}", "tool_call_id": "call_10", "tool_kind": null, "ui_visibility": null, "id": null, "provider_name": null, "provider_details": null, "part_kind": "tool-call"}], "usage": {"input_tokens": 100, "cache_write_tokens": 0, "cache_write_1h_tokens": 0, "cache_read_tokens": 0, "output_tokens": 20, "output_reasoning_tokens": 0, "input_audio_tokens": 0, "cache_audio_read_tokens": 0, "output_audio_tokens": 0, "audio_seconds": 0.0, "details": {}, "cost": null}, "model_name": "scripted", "model_id": null, "timestamp": "2027-01-04T06:03:08.259393Z", "request_timestamp": "2027-01-04T06:03:08.249671Z", "duration": "PT0.010113S", "kind": "response", "provider_name": "compatible", "provider_url": "http://127.0.0.1:45003/v1/", "pricing_provider": null, "canonical_system": null, "provider_details": {"finish_reason": "tool_calls", "timestamp": "1970-01-01T00:00:01Z"}, "provider_response_id": "answer", "finish_reason": "tool_call", "run_id": null, "conversation_id": null, "metadata": null, "workspace_ref": null, "history_digest": null, "failed_attempts": null, "state": "complete"}, "thinking": null, "input_tokens": 100, "output_tokens": 20, "cost": null, "fallback_because": null}',NULL);
INSERT INTO "steps" VALUES(16,13,'2.1','tool','tickets_close','done',1799042588268756,1799042588280958,'{"arguments": {"number": 9}, "note": null, "source": "tickets", "effect": "write"}','Closed ticket 9.');
CREATE TABLE tokens (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	hash TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	CONSTRAINT fk_tokens_person_id FOREIGN KEY(person_id) REFERENCES people (id), 
	UNIQUE (hash)
);
INSERT INTO "tokens" VALUES(1,'465b6f18ffe40637d3e6edb90a43e95683477f97c9dbdfe156a53e912dca278c',4,'api','',1799042587943387,NULL);
INSERT INTO "tokens" VALUES(3,'32cd5c276e124aa2e8f73c35c3b6b0c5eac8a99890781ea6084db35efeea3354',4,'session','',1799042588059324,1800252188059324);
CREATE INDEX ix_people_stand_in_id ON people (stand_in_id);
CREATE INDEX ix_receipts_at ON receipts (at);
CREATE INDEX ix_seen_events_seen_at ON seen_events (seen_at);
CREATE INDEX ix_accounts_person_id ON accounts (person_id);
CREATE INDEX ix_documents_of ON documents (owner_id, agent, subject);
CREATE INDEX ix_drafts_created_at ON drafts (created_at);
CREATE INDEX ix_drafts_person_id ON drafts (person_id);
CREATE INDEX ix_schedules_due ON schedules (status, next_run_at, id);
CREATE INDEX ix_schedules_name_key ON schedules (name_key);
CREATE INDEX ix_schedules_of ON schedules (owner_id, status, id);
CREATE INDEX ix_schedules_resuming ON schedules (resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX ix_schedules_troubled ON schedules (owner_id) WHERE failure_causes IS NOT NULL OR delivery_faults IS NOT NULL OR watchdog_at IS NOT NULL OR learned_nothing >= 5;
CREATE UNIQUE INDEX one_conversation ON schedules (conversation, owner_id) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX one_name_per_owner ON schedules (owner_id, name_key) WHERE status NOT IN ('removed', 'unlisted');
CREATE UNIQUE INDEX one_schedule_per_trigger ON schedules (trigger_hash) WHERE trigger_hash IS NOT NULL;
CREATE INDEX ix_tokens_person_id ON tokens (person_id);
CREATE INDEX ix_audit_person_id ON audit (person_id);
CREATE INDEX ix_audit_schedule_id ON audit (schedule_id);
CREATE INDEX ix_runs_history ON runs (schedule_id, id, status, due_at);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_unfinished ON runs (schedule_id, status) WHERE status IN ('queued', 'running', 'ready', 'waiting');
CREATE INDEX ix_runs_window ON runs (status, due_at);
CREATE UNIQUE INDEX one_run_per_occurrence ON runs (schedule_id, due_at) WHERE cause = 'clock';
CREATE UNIQUE INDEX one_running_one_queued ON runs (schedule_id, status) WHERE status IN ('queued', 'running');
CREATE INDEX ix_shares_person_id ON shares (person_id);
CREATE INDEX ix_approvals_card ON approvals (card);
CREATE INDEX ix_approvals_of ON approvals (schedule_id, state);
CREATE INDEX ix_approvals_open ON approvals (state, expires_at);
CREATE INDEX ix_approvals_run_id ON approvals (run_id);
CREATE INDEX ix_deliveries_queue ON deliveries (state, address, id);
CREATE INDEX ix_deliveries_run_id ON deliveries (run_id);
CREATE INDEX ix_deliveries_schedule_id ON deliveries (schedule_id);
CREATE INDEX ix_deliveries_subject ON deliveries (subject);
CREATE INDEX ix_findings_attend_at ON findings (attend_at);
CREATE INDEX ix_findings_of ON findings (schedule_id, "key", id);
CREATE INDEX ix_findings_open ON findings (id) WHERE resolved_at IS NULL;
CREATE INDEX ix_findings_run_id ON findings (run_id);
CREATE UNIQUE INDEX one_open_per_key ON findings (schedule_id, "key") WHERE resolved_at IS NULL;
CREATE INDEX ix_seen_entries_run_id ON seen_entries (run_id);
CREATE UNIQUE INDEX one_step_per_key ON steps (run_id, "key");
CREATE INDEX ix_sent_messages_delivery_id ON sent_messages (delivery_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',14);
INSERT INTO "sqlite_sequence" VALUES('approvals',3);
INSERT INTO "sqlite_sequence" VALUES('findings',1);
INSERT INTO "sqlite_sequence" VALUES('documents',1);
INSERT INTO "sqlite_sequence" VALUES('tokens',3);
COMMIT;
