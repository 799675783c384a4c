// SQL, users' patterns, the exports of tables, windows and scaling studies.

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;
using Json = nlohmann::json;

class Queries : public Shell {
protected:
    void record_habits(const std::string& scenario, int count = 3,
                       const std::string& to = "out") const {
        const Outcome outcome = sh(fmt::format(
            "waitscope record --timeout 1m -o {} -- $MPIRUN -n {} habits {}", to, count, scenario));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
    }

    Json json_of(const std::string& command) const {
        const Outcome outcome = sh("waitscope " + command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return Json::parse(outcome.out);
    }

    Json rows(const std::string& sql, const std::string& options = "") const {
        write_file(folder / "question.sql", sql);
        return json_of("query out --format json " + options + " <question.sql");
    }

    double number(const std::string& sql) const { return rows(sql).at(0).begin()->get<double>(); }

    static double total(const Json& result, const std::string& metric) {
        return result["metrics"].at(metric)["total"];
    }
};

TEST_F(Queries, TablesAddUpToTheResult) {
    record_habits("waits");
    const Json result = json_of("analyze out --json -");
    for (const std::string metric : {"mpi_latesender", "mpi_wait_nxn", "mpi_latereceiver"}) {
        EXPECT_GT(total(result, metric), 0.05);
        EXPECT_NEAR(number("select sum(seconds) from waits where metric = '" + metric + "'"),
                    total(result, metric), 1e-9);
    }
    EXPECT_NEAR(number("select sum(value) from profile where metric = 'time'"),
                total(result, "time"), 1e-9);
    EXPECT_NEAR(number("select sum(seconds) from calls join callpaths p on p.id = callpath where "
                       "parent is null"),
                total(result, "time"), 1e-6);
    EXPECT_EQ(number("select sum(bytes) from messages"), total(result, "bytes_sent"));
    EXPECT_NEAR(number("select sum(seconds) from critical_path"), total(result, "critical_path"),
                1e-3);
    EXPECT_NEAR(number("select sum(d.seconds) from delays d join waits w on w.id = wait where "
                       "metric = 'mpi_latesender'"),
                total(result, "delay_latesender"), 1e-6);
    EXPECT_EQ(number("select count(*) from steps"), result["steps"]["count"]);
    EXPECT_NEAR(number("select sum(seconds) from steps"), result["steps"]["seconds"], 1e-6);
    EXPECT_EQ(number("select seconds from findings"), result["findings"][0]["seconds"]);
    EXPECT_EQ(number("select count(*) from waits w left join messages m on m.id = message where "
                     "metric = 'mpi_latesender' "
                     "and (m.id is null or m.sender != causer or m.receive_enter != start)"),
              0);
    EXPECT_EQ(number("select count(*) from waits w left join messages m on m.id = message where "
                     "metric = 'mpi_latereceiver' "
                     "and (m.id is null or m.receiver != causer or m.sender != location)"),
              0);
}

// A plus sign keeps SQLite from handing a constraint on.
TEST_F(Queries, LookUpsFindWhatAPlainScanFinds) {
    record_habits("waits");
    for (const std::string condition :
         {"@c.location = w.causer and @c.enter <= w.start and w.start <= @c.leave", "@c.id = w.id",
          "@c.id > w.id and @c.id < w.id + 2.5", "@c.enter between w.start and w.start + 0.05",
          "@c.enter = w.start",
          "@c.callpath = w.callpath and @c.location = w.location and @c.leave > w.start",
          "@c.id = w.message", "@c.leave < w.start"}) {
        const auto count = [&](const char* sign) {
            return number("select count(*) from waits w cross join calls c where " +
                          std::regex_replace(condition, std::regex("@"), sign));
        };
        EXPECT_GT(count("+"), 0) << condition;
        EXPECT_EQ(count(""), count("+")) << condition;
    }
    EXPECT_EQ(number("select count(*) from locations where id = '1'"), 1);
    EXPECT_EQ(number("select count(*) from locations a cross join locations b where b.kind = "
                     "upper(a.kind) collate nocase"),
              9);
}

// There are more calls than groups are counted for.
TEST_F(Queries, GroupsAreThoseOfSqlitesOwnSort) {
    ASSERT_EQ(sh("waitscope record -o out -- $MPIRUN -n 2 $BUILD/bench/halo 2000").status, 0);
    EXPECT_GT(number("select count(*) from calls"), 20000);
    for (const std::string sql :
         {"select count(*), sum(bytes), sender, tag from messages group by @sender, @tag",
          "select count(*), metric, step from waits group by @metric, @step",
          "select count(*), min(enter) from calls group by @callpath, @id"}) {
        EXPECT_EQ(rows(std::regex_replace(sql, std::regex("@"), "")),
                  rows(std::regex_replace(sql, std::regex("@"), "+")))
            << sql;
    }
}

TEST_F(Queries, TheManualsRecipesRun) {
    record_habits("waits");
    const std::string manual = read_file(Path(SOURCE_DIR) / "docs/queries.md");
    const size_t end = manual.find("## Patterns");
    size_t recipes = 0;
    for (size_t at = manual.find("```sql"); at < end; at = manual.find("```sql", at), ++recipes) {
        at += 6;
        const std::string sql = manual.substr(at, manual.find("```", at) - at);
        EXPECT_FALSE(rows(sql).empty()) << sql;
    }
    EXPECT_EQ(recipes, 10);
}

TEST_F(Queries, SqlVersionsOfBuiltInPatternsEqualThem) {
    record_habits("waits");
    write_file(folder / "late.sql",
               "\xef\xbb\xbf-- name: late\r\n-- title: <Late> & slow\r\n-- advice: Hurry.\r\n"
               "select receiver as location, receive_callpath as callpath, min(send_enter, "
               "receive_leave) - receive_enter as seconds,\r\n"
               "receive_enter as start, sender as causer from messages where send_enter > "
               "receive_enter;\r\n");
    write_file(folder / "nxn.sql", R"(-- name: nxn
        with last as (select operation, location as causer, max(enter) as arrival from collectives
                      where function = 'MPI_Allreduce' group by operation)
        select location, callpath, min(arrival, leave) - enter as seconds, enter as start, causer
        from collectives join last using (operation) where enter < arrival)");
    const std::string patterns = " --pattern-file late.sql --pattern-file nxn.sql ";
    const Json result =
        json_of("analyze out --json - --cube out.cubex --html page.html" + patterns);
    for (const auto& [own, built_in, delay] :
         {std::tuple("late", "mpi_latesender", "delay_latesender"),
          std::tuple("nxn", "mpi_wait_nxn", "delay_n2n")}) {
        const Json& values = result["metrics"][own]["values"];
        ASSERT_EQ(values.size(), result["metrics"][built_in]["values"].size());
        for (size_t index = 0; index < values.size(); ++index) {
            const Json& expected = result["metrics"][built_in]["values"][index];
            EXPECT_EQ(values[index][0], expected[0]);
            EXPECT_EQ(values[index][1], expected[1]);
            EXPECT_NEAR(values[index][2], expected[2], 1e-8);
        }
        const double costs = total(result, delay) + total(result, std::string(delay) + "_longterm");
        EXPECT_NEAR(total(result, std::string("delay_") + own), costs, 0.05 * costs);
    }
    const Outcome gate = sh("waitscope analyze out --fail-if 'late > 10ms'" + patterns);
    EXPECT_EQ(gate.status, 3);
    EXPECT_THAT(gate.out, testing::ContainsRegex(
                              "Pattern: <Late> & slow \\(late\\): .*because.*late_work.*Hurry"));
    EXPECT_NEAR(total(json_of("analyze out.cubex --json -"), "late"), total(result, "late"), 1e-9);
    EXPECT_THAT(sh("waitscope diff out.cubex out.cubex").out, HasSubstr("(late): "));
    EXPECT_THAT(sh("waitscope diff out out" + patterns).out, HasSubstr("(late): "));
    EXPECT_EQ(json_of("analyze out --json -" + patterns),
              Json::parse(sh("$MPIRUN -n 2 waitscope analyze out --json -" + patterns).out));
}

TEST_F(Queries, TheInstalledPatternsFindTheirHabitsAndNoOthers) {
    const std::string patterns =
        " --pattern-file tiny_messages --pattern-file needless_barriers "
        "--pattern-file fusable_collectives --pattern-file sync_after_kernel ";
    EXPECT_THAT(sh("waitscope run -o bad" + patterns + "-- $MPIRUN -n 2 habits wasteful").err,
                HasSubstr("Pattern: Floods of tiny messages"));
    record_habits("waits", 3);
    const Json bad = json_of("analyze bad --json -" + patterns);
    const Json good = json_of("analyze out --json -" + patterns);
    for (const std::string name : {"tiny_messages", "needless_barriers", "fusable_collectives"}) {
        EXPECT_GT(total(bad, name), 0) << name;
        EXPECT_EQ(total(good, name), 0) << name;
    }
}

TEST_F(Queries, AWaitAfterEachKernelIsFound) {
    if (sh("opencl").status != 0) {
        GTEST_SKIP() << "there is no OpenCL with a CPU device, such as PoCL";
    }
    ASSERT_EQ(sh("waitscope record -o out -- opencl each").status, 0);
    EXPECT_EQ(number("select count(*) from launches where kind = 'kernel' and work_enter >= enter"),
              10);
    const Json result = json_of("analyze out --json - --pattern-file sync_after_kernel");
    EXPECT_GT(total(result, "sync_after_kernel"), 0.05);
    EXPECT_GT(total(result, "delay_sync_after_kernel"), 0.02);
}

TEST_F(Queries, LocksHaveTheirHandOvers) {
    sh("waitscope record --timeout 1 -o out -- thread_hangs busy");
    EXPECT_GT(
        number("select count(*) from hand_overs where holder != location and released <= leave"),
        10);
}

TEST_F(Queries, MistakesNameTheirPlace) {
    record_habits("waits");
    expect_refusal("printf 'select 1;\\n\\nselect byts from messages' | waitscope query out", 2,
                   "standard input, line 3: no such column: byts; did you mean bytes?");
    for (const std::string sql :
         {"attach 'new.db' as x", "create temp table t(a)", "delete from waits",
          "vacuum into 'new.db'", "select load_extension('x')", "pragma query_only = 0"}) {
        expect_refusal("waitscope query out \"" + sql + "\"", 2, "line 1: SQL can only read");
    }
    EXPECT_FALSE(std::filesystem::exists(folder / "new.db"));
    const std::string row = "select 0 as location, 0 as callpath, 1 as seconds";
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {row, "line 1: a pattern begins with"},
             {"-- name: a\n-- titel: b\n" + row,
              "line 2: a header has name, title and advice, but no titel"},
             {"\n-- name: time\n" + row, "line 2: the name time is taken"},
             {"-- name: a b\n" + row, "line 1: a name is"},
             {"-- name: a\n\nselect 0 as location, 1 as seconds", "line 3: a pattern's rows need"},
             {"-- name: a\n" + row + ", 1 as causer",
              "line 2: rows with a causer also need a start"},
             {"-- name: a\nselect 3 as location, 0 as callpath, 1 as seconds",
              "line 2: row 1 has the location 3, which does not exist"},
             {"-- name: a\nselect 0 as location, 0 as callpath, -1 as seconds",
              "line 2: row 1 has the seconds -1, which is negative"}}) {
        write_file(folder / "bad.sql", text);
        expect_refusal("waitscope analyze out --pattern-file bad.sql", 2, "bad.sql, " + cause);
    }
    expect_refusal(
        "waitscope analyze out --pattern-file tiny_messages --pattern-file tiny_messages", 2,
        "is taken");
    expect_refusal("waitscope analyze out out out", 2, "`waitscope scale`");
}

TEST_F(Queries, TextStaysTextAndAProfileSaysWhatItLacks) {
    record_habits("waits");
    EXPECT_EQ(
        sh(R"(waitscope query out --format csv "select '=1+1' as a, -2 as b, 'x,\"y' as c, null as d")")
            .out,
        "a,b,c,d\n'=1+1,-2,\"x,\"\"y\",\n");
    EXPECT_THAT(sh("waitscope query out 'select char(27) as a'").out, HasSubstr("\\x1b"));
    const Outcome outcome = sh(
        "waitscope analyze out --cube out.cubex >/dev/null; waitscope query out.cubex --format csv "
        "'select count(*) as n from locations union all select count(*) from waits'");
    EXPECT_EQ(outcome.out, "n\n3\n0\n");
    EXPECT_THAT(outcome.err, HasSubstr("cannot fill waits"));
}

TEST_F(Queries, CtrlCEndsAQueryButNotTheShell) {
    if (!has("python3")) {
        GTEST_SKIP() << "python3 is not installed";
    }
    record_habits("waits");
    write_file(folder / "drive.py", R"(
import os, pty, time
pid, terminal = pty.fork()
if pid == 0:
    os.execvp("waitscope", ["waitscope", "query", "out"])
def read_until(wanted):
    text = b""
    while wanted not in text:
        text += os.read(terminal, 4096)
read_until(b"sql> ")
os.write(terminal, b"with recursive n(i) as (select 1 union all select i + 1 from n)\nselect count(*) from n;\n")
time.sleep(2)
os.write(terminal, b"\x03")
read_until(b"interrupted")
os.write(terminal, b"select 6 * 7007 from locations;\n")
read_until(b"42042")
os.write(terminal, b".quit\n")
print(os.waitpid(pid, 0)[1])
)");
    EXPECT_EQ(sh("timeout 60 python3 drive.py").out, "0\n");
}

TEST_F(Queries, TwoWindowsMakeTheWhole) {
    record_habits("waits");
    const Json whole = json_of("analyze out --json -");
    for (const std::string metric : {"mpi_latesender", "mpi_latereceiver", "mpi_wait_nxn"}) {
        const double cut = number("select start + seconds / 2 from waits where metric = '" +
                                  metric + "' order by seconds desc");
        const Json before = json_of(fmt::format("analyze out --json - --window :{:.9f}", cut));
        const Json after = json_of(fmt::format("analyze out --json - --window {:.9f}:", cut));
        for (const std::string& summed : {metric, std::string("time"), std::string("comp")}) {
            EXPECT_GT(total(before, summed), 0) << summed;
            EXPECT_NEAR(total(before, summed) + total(after, summed), total(whole, summed), 1e-6)
                << summed;
        }
        EXPECT_NEAR(before["run"]["seconds"], cut, 1e-3);
        EXPECT_NEAR(total(before, "comms_recv") + total(after, "comms_recv"),
                    total(whole, "comms_recv"), 2);
        EXPECT_NEAR(total(before, "visits") + total(after, "visits"), total(whole, "visits"), 25);
    }
    expect_refusal("waitscope analyze out --window 1000:", 2, "after the trace's end");
}

TEST_F(Queries, DataFramesHaveTheSumsOfTheJson) {
    if (!has("python3")) {
        GTEST_SKIP() << "python3 is not installed";
    }
    record_habits("waits");
    const Json part = json_of("analyze out --json - --window 0.6:");
    write_file(folder / "sum.py", R"py(
import sqlite3
question = "select sum(seconds) from waits where metric = 'mpi_latesender'"
print(*sqlite3.connect("t.db").execute(question).fetchone())
)py");
    const Outcome sqlite =
        sh("waitscope export out --to sqlite -o t.db --window 0.6: && python3 sum.py");
    EXPECT_NEAR(std::stod(sqlite.out), total(part, "mpi_latesender"), 1e-9);
}

TEST_F(Queries, PandasAndDuckDbReadParquet) {
    if (sh("test -x $BUILD/lib/waitscope/waitscope-parquet -a -x $BUILD/../arrow/bin/python")
            .status != 0) {
        GTEST_SKIP() << "Arrow is not installed; ./dev arrow does that";
    }
    record_habits("waits");
    write_file(folder / "sums.py", R"(
import duckdb, glob, json, pandas
frames = {name: pandas.read_parquet(name) for name in glob.glob("t/*.parquet")}
profile, waits = frames["t/profile.parquet"], frames["t/waits.parquet"]
print(json.dumps([
    len(frames),
    profile.groupby("metric").value.sum().to_dict(),
    waits.groupby("metric").seconds.sum().to_dict(),
    dict(duckdb.sql("select metric, sum(value) from 't/profile.parquet' group by 1").fetchall()),
    dict(duckdb.sql("select metric, sum(seconds) from 't/waits.parquet' group by 1").fetchall()),
]))
)");
    const Outcome outcome =
        sh("waitscope export out --to parquet -o t && $BUILD/../arrow/bin/python sums.py");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json sums = Json::parse(outcome.out);
    const Json result = json_of("analyze out --json -");
    EXPECT_EQ(sums[0], 14);
    for (size_t reader = 1; reader < sums.size(); ++reader) {
        EXPECT_TRUE(sums[reader].contains("mpi_latesender"));
        for (const auto& [metric, sum] : sums[reader].items()) {
            EXPECT_NEAR(sum, total(result, metric), 1e-6) << metric;
        }
    }
}

TEST_F(Queries, ScaleNamesTheSerialFunction) {
    record_habits("amdahl", 1, "one");
    record_habits("amdahl", 4, "four");
    record_habits("amdahl", 4, "again");
    ASSERT_EQ(sh("waitscope analyze one --cube one.cubex").status, 0);
    const Json study = json_of("scale four one.cubex again --json - --html page.html");
    ASSERT_EQ(study["runs"].size(), 2);
    const Json& four = study["runs"][1];
    EXPECT_EQ(four["ranks"], 4);
    EXPECT_EQ(four["repeats"], 2);
    EXPECT_LT(four["least_seconds"], four["most_seconds"]);
    EXPECT_NEAR(four["speedup"],
                study["runs"][0]["seconds"].get<double>() / four["seconds"].get<double>(), 1e-9);
    EXPECT_NEAR(four["efficiency"], four["speedup"].get<double>() / 4, 1e-9);
    EXPECT_NEAR(four["computational_scalability"], 1, 0.1);
    EXPECT_THAT(study["limits"][0]["callpath"].get<std::vector<std::string>>(),
                testing::Contains("serial_work"));
    EXPECT_NEAR(study["limits"][0]["lost_seconds"], 0.75 * 1.6, 0.1);
    EXPECT_THAT(read_file(folder / "page.html"),
                testing::AllOf(HasSubstr("<svg"), HasSubstr("nanosleep &#60;- serial_work")));
    const Json weak = json_of("scale one four --weak --json -");
    EXPECT_NEAR(weak["runs"][1]["efficiency"],
                weak["runs"][0]["seconds"].get<double>() / weak["runs"][1]["seconds"].get<double>(),
                1e-9);
    expect_refusal("waitscope scale four again", 2, "several sizes");
}

}  // namespace
}  // namespace waitscope::test
