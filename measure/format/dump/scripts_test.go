package dump_test

import (
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const sqlServerScript = `USE [shop]
GO
/****** Object:  Table [dbo].[Order Lines]    Script Date: 1/4/2027 ******/
SET ANSI_NULLS ON
GO
CREATE TABLE [dbo].[Order Lines](
	[id] [int] IDENTITY(1,1) NOT NULL,
	[it's]] é] [nvarchar](max) NULL,
 CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([id] ASC)WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
CREATE TABLE [dbo].[empty]([id] [int] NULL)
GO
CREATE VIEW [dbo].[v] AS SELECT * FROM [dbo].[empty]
GO
SET IDENTITY_INSERT [dbo].[Order Lines] ON 

INSERT [dbo].[Order Lines] ([id], [it's]] é]) VALUES (1, N'C:\')
INSERT [dbo].[Order Lines] ([id], [it's]] é]) VALUES (2, N'a''b
GO
INSERT [dbo].[empty] VALUES (1)')
GO
print 'Processed 2 total records'
INSERT [dbo].[Order Lines] ([id], [it's]] é]) VALUES (3, CAST(N'2020-01-01' AS Date))
SET IDENTITY_INSERT [dbo].[Order Lines] OFF
GO
ALTER TABLE [dbo].[empty]  WITH CHECK ADD  CONSTRAINT [FK] FOREIGN KEY([id])
REFERENCES [dbo].[Order Lines] ([id])
ON DELETE CASCADE
GO
CREATE PROCEDURE [dbo].[p] AS
INSERT [dbo].[empty] VALUES (1);
/* a /* nested */ INSERT [dbo].[empty] VALUES (1) */
INSERT [dbo].[empty] VALUES (2);
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'insert here'
GO
USE [master]
GO
ALTER DATABASE [shop] SET  READ_WRITE 
GO
`

const phpMyAdminScript = "-- phpMyAdmin SQL Dump\n-- version 5.2.1\n\nSET SQL_MODE = \"NO_AUTO_VALUE_ON_ZERO\";\nSTART TRANSACTION;\n" +
	"/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;\nDELIMITER $$\n" +
	"CREATE DEFINER=`root`@`localhost` PROCEDURE `p` ()   BEGIN INSERT INTO t VALUES (1,'x'); END$$\n\nDELIMITER ;\n" +
	"CREATE TABLE `t` (\n`id` int,\n`n` text\n) ENGINE=InnoDB;\n--\n-- Dumping data for table `t`\n--\n" +
	"INSERT INTO `t` (`id`, `n`) VALUES\n(1, 'a\\'),\\n(b'),\n(2, NULL);\nCREATE TABLE `v` (\n`id` int\n);\nDROP TABLE IF EXISTS `v`;\n" +
	"CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `v`  AS SELECT 1 ;\nCOMMIT;\n" +
	"/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;\n"

const three = "INSERT INTO t VALUES (1),(2),(3);\n"

// gtidWarnings is how MySQL's mysqldump starts when its errors go to the same file.
var gtidWarnings = strings.Repeat("Warning: A partial dump from a server that has GTIDs will by default include them, even so. \n", 5) +
	"In order to ensure a consistent backup of the database, pass --single-transaction or --lock-all-tables or --source-data. \n"

func pgDumpOf(statements string) string {
	return "-- PostgreSQL database dump\n" + statements + "-- PostgreSQL database dump complete\n"
}

var scripts = map[string]struct{ text, want string }{
	"SQL Server":           {sqlServerScript, "dbo.Order Lines=3 dbo.empty=0"},
	"SQL Server in UTF-16": {utf16(sqlServerScript), "dbo.Order Lines=3 dbo.empty=0"},
	"SQL Server, no GO":    {"INSERT [t] ([a]) VALUES (1)\nINSERT [t] ([a]) VALUES (2) INSERT T VALUES (3),(4)", "t=4"},
	"SQL Server, two databases": {
		"USE [a]\nGO\nINSERT dbo.t VALUES (1)\nUSE [b]\nINSERT t VALUES (1)\nINSERT a..t VALUES (2)\n", "a/dbo.t=2 b/t=1",
	},
	"a guarded DROP":     {"IF OBJECT_ID('t') IS NOT NULL DROP TABLE t\nCREATE TABLE t (a int)\nINSERT t VALUES (1)\n", "t=1"},
	"a guarded CREATE":   {"IF NOT EXISTS (SELECT 1) BEGIN\nCREATE TABLE t (a int)\nEND\nINSERT t VALUES (1)\n", "t=1"},
	"a guarded INSERT":   {"INSERT t VALUES (1)\nINSERT t VALUES (1)\nIF 1=0 INSERT t VALUES (1)\n", "t=3,ambiguous"},
	"a loop":             {"DECLARE @i int\nWHILE @i<9\nBEGIN\nSET @i=@i+1\nINSERT t VALUES (@i)\nEND\n", "t=1,ambiguous"},
	"a repeated batch":   {"INSERT t VALUES (1)\nGO 5\n", "t=1,ambiguous"},
	"a procedure first":  {"CREATE PROC p AS INSERT t VALUES (1); INSERT t VALUES (2);\nGO\nINSERT t VALUES (3)\n", "t=1"},
	"phpMyAdmin":         {phpMyAdminScript, "t=2"},
	"CRLF and a BOM":     {"\xef\xbb\xbf" + strings.ReplaceAll(phpMyAdminScript, "\n", "\r\n"), "t=2"},
	"a long licence":     {strings.Repeat("-- It's a licence.\n", 900) + three, "t=3"},
	"lower case":         {"create table Orders(a);insert into orders values(1);insert into ORDERS(a) value (2) , (3);", "Orders=3"},
	"comments":           {three + "-- " + three + "/* " + three + "*/ # " + three + "INSERT INTO t VALUES (1 /* ),( */), -- (\n(-2);", "t=5"},
	"rows with no list":  {"INSERT INTO t SET a=1;\nINSERT INTO t DEFAULT VALUES;\nINSERT INTO t VALUES ROW(1),ROW(2),();", "t=5"},
	"nested parentheses": {"INSERT INTO t VALUES ((1),(2)),(f(g(1),(2)));", "t=2"},
	"no last semicolon":  {three + "INSERT INTO t VALUES (4)\n", "t=4"},
	"a Windows path":     {`INSERT INTO t VALUES ('C:\'),('D:\'),('x');`, "t=3"},
	"an escaped quote":   {`INSERT INTO t VALUES ('it\'s'),('a\\'),('x\'),(\'y');`, "t=3"},
	"either way":         {`INSERT INTO t VALUES ('a\'),(2),(3);` + "\n-- ');\n" + strings.Repeat(three, 2000), "t=6003,ambiguous"},
	"E strings":          {`SET search_path = s; INSERT INTO T VALUES (1),('a\'),(E'\'),(\''),($x$'),($x$),(ARRAY[']']);`, "s.t=5"},
	"NO_BACKSLASH_ESCAPES": {
		`SET @m=@@sql_mode, sql_mode='NO_BACKSLASH_ESCAPES'; INSERT INTO t VALUES ('\'),('\'); SET sql_mode=''; INSERT INTO t VALUES ('\'),(\'');`, "t=3",
	},
	"a trigger with CASE": {
		"CREATE TABLE t(a);" + three + "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; " + three + "END;" + three, "t=6,ambiguous",
	},
	"a renamed table":  {three + "ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME a TO b; INSERT INTO u VALUES (1);", "u=4"},
	"a rebuilt table":  {three + "DROP TABLE t; INSERT INTO n VALUES (1); ALTER TABLE n RENAME TO t;", "t=4,ambiguous"},
	"emptied first":    {"DELETE FROM t WHERE a>1; TRUNCATE TABLE t; DROP TABLE IF EXISTS t;" + three, "t=3"},
	"an UPDATE":        {three + "UPDATE t SET a=2;", "t=3"},
	"upserts":          {"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a=VALUES(a),b=(2); INSERT OR IGNORE INTO t VALUES (1);", "t=2,upsert"},
	"INSERT SELECT":    {three + "INSERT INTO u (a) SELECT a FROM t;", "t=3 u=unsupported"},
	"CREATE AS":        {three + "CREATE TABLE u AS SELECT * FROM t;", "t=3 u=unsupported"},
	"SELECT INTO":      {three + "SELECT * INTO u FROM t;", "t=3 u=unsupported"},
	"WITH INSERT":      {three + "WITH x AS (SELECT 1)\nINSERT INTO t SELECT * FROM x;", "t=unsupported"},
	"LOAD DATA":        {three + "LOAD DATA LOCAL INFILE 'f' REPLACE INTO TABLE t;", "t=unsupported"},
	"COPY from a file": {three + "COPY u FROM '/f';\n\\copy w from f.csv\nCOPY t TO stdout;", "t=3 u=unsupported w=unsupported"},
	"DELETE":           {three + "DELETE FROM t WHERE a=1;", "t=unsupported"},
	"DROP":             {three + "DROP TABLE x, t;" + three, "t=6,ambiguous"},
	"DROP DATABASE":    {"USE d;" + three + "DROP DATABASE d;", "d.t=3,ambiguous"},
	"TRUNCATE":         {three + "TRUNCATE t;", "t=3,ambiguous"},
	"ROLLBACK":         {"BEGIN;" + three + "ROLLBACK;", "t=3,ambiguous"},
	"CALL":             {three + "CALL fill();", "t=3,ambiguous"},
	"a function":       {three + "SELECT fill();", "t=3,ambiguous"},
	"DO":               {three + "DO $$ BEGIN INSERT INTO t VALUES (1); END $$;", "t=3,ambiguous"},
	"an include":       {three + "\\i more.sql\n", "t=3,ambiguous"},
	"COPY as CSV":      {"COPY t FROM stdin WITH (FORMAT csv, HEADER);\na,b\n1,\"x\ny\"\n2,z\n\\.\n", "t=2"},
	"COPY with CRLF":   {"COPY t (a, b) FROM stdin;\r\n1\t\\\\.\r\n\\\\.\t2\r\n\\.\r\n", "t=2"},
	"COPY, ragged":     {"COPY t (a, b) FROM stdin;\n1\t2\n3\n\\.\n", "malformed"},
	"only a schema":    {"CREATE TABLE t (a int);\n", "unsupported"},
	"an empty file":    {"", "cut_off"},
	"Oracle":           {"REM INSERTING into A\nSET DEFINE OFF;\nInsert into A (ID,N) values (1,'Ann');\n", "A=1"},
	"cut in one column and joined": {
		"\\restrict a\nCOPY t (a) FROM stdin;\n1\n\\restrict b\nCOPY t (a) FROM stdin;\n1\n\\.\n\\unrestrict b\n", "cut_off",
	},
	"a setting that ends in ON": {"SET NOCOUNT ON\nINSERT t VALUES (1)\nSET XACT_ABORT ON INSERT t VALUES (1)\n", "t=2"},
	"grants":                    {"INSERT t VALUES (1)\nGO\nGRANT INSERT, DELETE ON t TO u\nDENY EXECUTE ON p TO u\nINSERT t VALUES (1)\n", "t=2"},
	"a missing semicolon":       {"CREATE TABLE `t` (a int)\n" + three, "t=3"},
	"queries":                   {three + "SELECT t.* FROM t; SELECT round(a) FROM t; SELECT (1), 'x';", "t=3"},
	"only a query":              {"SELECT 1;\n", "unsupported"},
	"an unknown verb":           {three + "NSERT INTO t VALUES (1);\n", "malformed"},
	"a missing comma":           {"INSERT INTO t VALUES (1),(2),(3)(4);\n", "malformed"},
	"an open row":               {"INSERT INTO t VALUES (1),(2),(3;\n" + three, "malformed"},
	"an open string":            {three + "INSERT INTO t VALUES ('a);\n", "cut_off"},
	"an open comment":           {three + "/* " + three, "cut_off"},
	"no COMMIT":                 {"BEGIN;\n" + three, "cut_off"},
	"a cut after a row":         {three + "INSERT INTO t VALUES (1),(2)", "cut_off"},
	"a hole":                    {three + "INSERT INTO t VALUES ('" + strings.Repeat("\x00", 9000) + "');\n", "cut_off"},
	"the tool's error":          {three + "mysqldump: Error 2013: Lost connection\n", "cut_off"},
	"warnings about GTIDs":      {gtidWarnings + three, "t=3"},
	"SQLite's names elsewhere": {
		pgDumpOf("COPY public.sqlite_sequence (a) FROM stdin;\n1\n\\.\n"), "public.sqlite_sequence=1",
	},
	"a name like SQLite's": {"INSERT INTO sqlite_status VALUES (1); INSERT INTO sqlite_stat1 VALUES (1);", "sqlite_status=1,internal_tables"},
	"INSERTs that leave out a table": {
		pgDumpOf("CREATE TABLE s.u (a int);\n-- Data for Name: t; Type: TABLE DATA; Schema: s; Owner: o\nINSERT INTO s.t VALUES (1);\n"),
		"s.u=0,data_left_out s.t=1",
	},
	"the tool's warning": {"mysqldump: [Warning] Using a password\n" + three, "t=3"},
}

func TestScripts(t *testing.T) {
	for name, c := range scripts {
		t.Run(name, func(t *testing.T) {
			counts := count(t, c.text)
			if got := outline(counts); got != c.want {
				t.Errorf("got %s, want %s; %s", got, c.want, counts[0].Error)
			}
			total := weight.SumCounts(counts)
			if total.Failed == 0 && total.Bytes != int64(len(c.text)) {
				t.Errorf("the tables have %d bytes of %d", total.Bytes, len(c.text))
			}
		})
	}
}

func TestDDLFollowsDropsAndHasNoPasswords(t *testing.T) {
	got := count(t, "USE d;\nDROP TABLE IF EXISTS t;\nCREATE TABLE t (a int) ENGINE=FEDERATED CONNECTION='mysql://u:secret@h/d/t';\n"+three+
		"/*!50001 CREATE TABLE v (a int) */;\nCREATE USER u IDENTIFIED BY 'secret';\nDROP TABLE v;\n")[0].DDL
	if got != "USE d;\nCREATE TABLE t (a int) ENGINE=FEDERATED CONNECTION='';\n/*!50001 CREATE TABLE v (a int) */;\nDROP TABLE v;\n" {
		t.Errorf("got %q", got)
	}
}

func TestNoResultHasThePasswordOfARemoteServer(t *testing.T) {
	for _, statement := range []string{
		"CREATE TABLE r (a int) ENGINE=CONNECT `OPTION_LIST`='user=u,password=secret';",
		`CREATE TABLE r (a int) ENGINE=SPIDER REMOTE_PASSWORD="secret";`,
		`CREATE TABLE r (a int) ENGINE=SPIDER PARTITION BY KEY (a) (PARTITION p COMMENT 'password "secret"');`,
		"ALTER TABLE r CONNECTION = 'mysql://u:secret@h/d/r';",
		"ALTER FOREIGN TABLE r OPTIONS (ADD password 'secret');",
		`\c postgresql://u:secret@h/shop?password=secret`,
		`\connect "password=secret dbname=shop host=h"`,
		`\connect "dbname='shop' password='secret'"`,
	} {
		counts := count(t, "CREATE TABLE first (a int);\n"+statement+"\nCREATE TABLE t (a int);\n"+three)
		last := counts[len(counts)-1]
		if last.Weight == nil || last.Records != 3 || statement[0] == '\\' && last.Member != "shop/t" {
			t.Errorf("%s: %s", statement, outline(counts))
		}
		for _, c := range counts {
			if strings.Contains(c.Member+c.DDL, "secret") {
				t.Errorf("%s has the DDL %q", c.Member, c.DDL)
			}
		}
	}
}

func FuzzDump(f *testing.F) {
	for _, c := range scripts {
		if len(c.text) < 2000 {
			f.Add(c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "SET a=1;\n" + text
		counts := count(t, text)
		if weight.SumCounts(counts).Failed > 0 || counts[0].Format.Dump == "" {
			return
		}
		// Rows that are handed out are read token by token, so this holds the fast scan to the parser.
		if err := readRows(t, text, nil); statusOf(err) == "malformed" || statusOf(err) == "cut_off" {
			t.Errorf("counted as %s, but reading the rows gives %v", outline(counts), err)
		}
	})
}
