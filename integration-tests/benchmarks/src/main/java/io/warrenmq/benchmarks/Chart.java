package io.warrenmq.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** Draws how many times better than its peer each row is, on a logarithmic scale. */
final class Chart {
  private static final int WIDTH = 900;
  private static final int ROW = 20;
  private static final int TOP = 46;
  private static final int EVEN = 520;
  private static final int DOUBLING = 50;

  private record Bar(String label, double times) {}

  private final List<Bar> bars = new ArrayList<>();

  void add(Row row, double figure, double baseline) {
    if (row.isBesideAPeer() && Double.isFinite(figure / baseline)) {
      bars.add(
          new Bar(
              row.work() + " · " + row.baselineName(),
              row.unit().endsWith("/s") ? figure / baseline : baseline / figure));
    }
  }

  String toSvg() {
    int height = TOP + bars.size() * ROW + 10;
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>%n"
            .formatted(WIDTH, height));
    svg.append("<rect width='100%' height='100%' fill='white'/>\n");
    svg.append(text(EVEN, 16, "middle", "How many times better Warren is than the peer"));
    for (int times = 1; times <= 64; times *= 2) {
      svg.append(
          "<path d='M%d %dV%d' stroke='%s'/>%n"
              .formatted(x(times), TOP - 4, height, times == 1 ? "#333" : "#ddd"));
      svg.append(text(x(times), TOP - 9, "middle", times + "×"));
    }
    int y = TOP;
    for (Bar bar : bars) {
      int end = x(bar.times());
      svg.append(
          "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>%n"
              .formatted(
                  Math.min(EVEN, end),
                  y,
                  Math.abs(end - EVEN),
                  end < EVEN ? "#c2571a" : "#2b6cb0"));
      svg.append(text(EVEN - 2 * DOUBLING - 6, y + 11, "end", bar.label()));
      svg.append(text(Math.max(EVEN, end) + 4, y + 11, "start", Report.number(bar.times())));
      y += ROW;
    }
    return svg.append("</svg>\n").toString();
  }

  private static int x(double times) {
    double doublings = Math.max(-2, Math.min(6.5, Math.log(times) / Math.log(2)));
    return EVEN + (int) Math.round(doublings * DOUBLING);
  }

  private static String text(int x, int y, String anchor, String text) {
    return "<text x='%d' y='%d' text-anchor='%s'>%s</text>%n"
        .formatted(x, y, anchor, text.replace("&", "&amp;").replace("<", "&lt;"));
  }
}
