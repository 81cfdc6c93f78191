package io.warrenmq.faults;

import io.warrenmq.harness.Report;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** One row for each transaction, by the id of its message. A row exists only after a commit. */
@Singleton
public class Rows {
  @Inject DataSource database;

  void create() throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("create table if not exists sent (id varchar primary key)");
    }
  }

  void insert(String id) {
    Report.event("began", id);
    try (Connection connection = database.getConnection();
        PreparedStatement insert = connection.prepareStatement("insert into sent values (?)")) {
      insert.setString(1, id);
      insert.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  List<String> all() throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery("select id from sent")) {
      List<String> ids = new ArrayList<>();
      while (found.next()) {
        ids.add(found.getString(1));
      }
      return ids;
    }
  }
}
