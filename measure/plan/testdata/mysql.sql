CREATE TABLE `customers` (
  id int(10) unsigned NOT NULL AUTO_INCREMENT,
  email varchar(200) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL UNIQUE KEY COMMENT 'not null, default',
  `date` date, age tinyint unsigned DEFAULT '7', visits mediumint(8), tier enum('gold','no,none') NOT NULL DEFAULT 'gold',
  bio mediumtext, photo blob, hash varbinary(16), ratio float, score real, cents decimal, price decimal(9,2) DEFAULT 1.50,
  changed timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, seen datetime(6), detail json,
  twice int AS (age * 2) VIRTUAL, thrice int GENERATED ALWAYS AS (age * 3) STORED,
  PRIMARY KEY (id), KEY date (`date`), KEY (bio(20), age), INDEX by_tier USING BTREE (tier, visits), FULLTEXT KEY words (bio), KEY (seen)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4;

CREATE TABLE orders (id serial, customer int unsigned, a int, b int, c char(2), KEY k (customer), KEY ab (a, b),
  CONSTRAINT fk FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE);
CREATE TABLE old_orders LIKE orders;
CREATE TABLE plain (id int, name varchar(9), PRIMARY KEY (name));

ALTER TABLE customers DROP INDEX seen, DROP KEY words, ADD nick varchar(20) AFTER id, RENAME INDEX by_tier TO tiers;
DROP INDEX tiers ON customers;
ALTER TABLE orders DROP a, CHANGE c country varchar(40) NOT NULL FIRST, MODIFY b bigint DEFAULT 3, ADD INDEX (country(5)), ALGORITHM=COPY;
ALTER TABLE plain DROP PRIMARY KEY, ADD PRIMARY KEY (id), ADD (x int, y int), RENAME COLUMN name TO title;
CREATE UNIQUE INDEX xy USING BTREE ON plain (x, y);
RENAME TABLE plain TO simple;
