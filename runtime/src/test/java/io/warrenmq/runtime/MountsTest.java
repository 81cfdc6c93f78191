package io.warrenmq.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MountsTest {
  private static final String POD =
      """
      900 800 0:90 / / rw,relatime master:1 - overlay overlay rw,lowerdir=/l
      901 900 8:16 / /data rw,relatime - ext4 /dev/sdb rw
      902 900 8:1 /var/lib/kubelet/pods/1/volumes/kubernetes.io~empty-dir/s /scratch rw - ext4 /dev/sda1 rw
      903 901 0:91 / /data/in\\040memory rw shared:2 master:3 - tmpfs tmpfs rw
      904 900 0:92 / /covered rw - tmpfs tmpfs rw
      905 904 8:32 / /covered rw - xfs /dev/sdc rw
      """;

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "/app/data, the container's overlay",
        "/, the container's overlay",
        "/database, the container's overlay",
        "/scratch/data, an emptyDir volume",
        "/data/in memory/warren, tmpfs",
        "/data,",
        "/data/warren,",
        "/covered/warren,"
      })
  void theDeepestAndLatestMountDecides(Path path, String storage) {
    assertThat(Mounts.ephemeralStorage(path, POD)).isEqualTo(Optional.ofNullable(storage));
  }
}
