package io.warrenmq.runtime.listener;

import io.netty.handler.ssl.SslHandler;
import io.quarkus.tls.TlsConfiguration;
import io.vertx.core.net.SSLOptions;
import io.warrenmq.WarrenException;
import java.security.KeyStore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** The server's side of TLS, from one configuration of the registry. */
final class Tls {
  private final TlsConfiguration configuration;
  private KeyStore keys;
  private SSLContext context;

  Tls(TlsConfiguration configuration) {
    this.configuration = configuration;
    keys = configuration.getKeyStore();
    context = load();
    // An unknown protocol or cipher suite should stop the start, not each client.
    var unused = newEngine();
  }

  SslHandler newHandler() {
    SslHandler handler = new SslHandler(newEngine());
    // The connection's own deadline covers TLS and the login together.
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  private SSLEngine newEngine() {
    SSLEngine engine = current().createSSLEngine();
    engine.setUseClientMode(false);
    SSLOptions options = configuration.getSSLOptions();
    engine.setEnabledProtocols(options.getEnabledSecureTransportProtocols().toArray(String[]::new));
    if (!options.getEnabledCipherSuites().isEmpty()) {
      engine.setEnabledCipherSuites(options.getEnabledCipherSuites().toArray(String[]::new));
    }
    return engine;
  }

  /** The registry replaces the key store when it reloads a renewed certificate. */
  private synchronized SSLContext current() {
    KeyStore latest = configuration.getKeyStore();
    if (!latest.equals(keys)) {
      context = load();
      keys = latest;
    }
    return context;
  }

  private SSLContext load() {
    try {
      return configuration.createSSLContext();
    } catch (Exception e) {
      throw new WarrenException("Cannot use the TLS configuration " + configuration.getName(), e);
    }
  }
}
