//! What a call costs, in time or by PostgreSQL's own counts.

use std::sync::LazyLock;
use std::time::Instant;

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::BigInt;

/// A count that only grows. It is read before a call and after it.
pub type Gauge = fn(&mut PgConnection) -> i64;

/// The settings under which PostgreSQL plans each statement anew, and only once.
pub const PLAN_MODES: [&str; 2] =
    ["SET plan_cache_mode = force_custom_plan", "SET plan_cache_mode = force_generic_plan"];

/// A sum over the statistics, once they have all that this connection has done.
pub fn statistic(conn: &mut PgConnection, query: &str) -> i64 {
    conn.batch_execute("SELECT pg_stat_force_next_flush()").unwrap();
    diesel::select(sql::<BigInt>(&format!("({query})::bigint"))).get_result(conn).unwrap()
}

pub fn rows_read_so_far(conn: &mut PgConnection) -> i64 {
    statistic(
        conn,
        "SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'name_registry'::regnamespace",
    )
}

pub fn pages_used_so_far(conn: &mut PgConnection) -> i64 {
    statistic(
        conn,
        "SELECT sum(pg_stat_get_blocks_fetched(oid)) FROM pg_class WHERE relnamespace = 'name_registry'::regnamespace",
    )
}

pub fn nanoseconds_so_far(_: &mut PgConnection) -> i64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos().try_into().expect("no run takes centuries")
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cost {
    pub method: &'static str,
    /// What sets it apart from other calls of the method.
    pub case: &'static str,
    pub amount: i64,
}

pub struct Meter<'a> {
    pub conn: &'a mut PgConnection,
    gauge: Gauge,
    pub costs: Vec<Cost>,
}

impl<'a> Meter<'a> {
    pub fn new(conn: &'a mut PgConnection, gauge: Gauge) -> Self {
        Self { conn, gauge, costs: Vec::new() }
    }

    pub fn measure<T>(
        &mut self,
        method: &'static str,
        case: &'static str,
        call: impl FnOnce(&mut PgConnection) -> T,
    ) -> T {
        let before = (self.gauge)(self.conn);
        let result = call(self.conn);
        self.costs.push(Cost { method, case, amount: (self.gauge)(self.conn) - before });
        result
    }
}

/// Measures a method of the registry, which must succeed. A case can follow it.
macro_rules! measure {
    ($meter:ident, $names:ident.$method:ident($($argument:expr),*) $(, $case:expr)?) => {
        $meter
            .measure(stringify!($method), [$($case,)? ""][0], |conn| $names.$method(conn, $($argument),*))
            .unwrap_or_else(|error| panic!("{} failed: {error}", stringify!($method)))
    };
}
pub(super) use measure;
