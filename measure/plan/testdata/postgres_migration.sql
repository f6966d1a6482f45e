ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
ALTER TYPE mood RENAME VALUE 'sad' TO 'low';
ALTER TYPE mood RENAME TO temper;
CREATE TYPE mood AS ENUM ('other');

ALTER TABLE customers DROP COLUMN born, DROP COLUMN IF EXISTS nothing, ADD COLUMN IF NOT EXISTS key int,
    ADD later mood NOT NULL, ALTER index TYPE bigint USING index + 1, ALTER COLUMN index DROP DEFAULT,
    ALTER tags DROP NOT NULL, ALTER score SET NOT NULL, ALTER ratio SET DEFAULT 2;
ALTER TABLE customers RENAME id TO number;
ALTER TABLE customers DROP CONSTRAINT "customers_Email_key";
ALTER TABLE customers RENAME TO clients;
ALTER INDEX recent RENAME TO latest;
ALTER INDEX latest SET (fillfactor = 60);
DROP INDEX IF EXISTS nothing, by_user;
ALTER TABLE sessions SET LOGGED, SET (fillfactor = 50), ADD id int;
CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS soon_primary ON sessions (id);
ALTER TABLE sessions ADD CONSTRAINT sessions_pkey PRIMARY KEY USING INDEX soon_primary;

ALTER TABLE orders RENAME CONSTRAINT orders_key TO orders_pk;
ALTER TABLE orders RENAME CONSTRAINT orders_payer_fkey TO paid_by;
ALTER TABLE orders ALTER CONSTRAINT paid_by DEFERRABLE;
ALTER TABLE orders ALTER CONSTRAINT orders_customer_fkey NOT DEFERRABLE;
ALTER TABLE audit.noted_lines DROP author;
ALTER TABLE lines ADD price int, DROP note;
ALTER TABLE lines RENAME line TO place;
ALTER TABLE events ADD kind text;
ALTER TABLE audit.bare_orders SET SCHEMA public;
DROP TABLE audit.old_orders;
CREATE TABLE audit.old_orders (id int);
