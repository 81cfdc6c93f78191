// Publishes a message in each of the ways named after the URI, all at once, and prints how each came.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const delay = 6000

type way struct {
	kind      string
	arguments amqp.Table
	headers   amqp.Table
}

var ways = map[string]way{
	"plain":   {"fanout", nil, amqp.Table{"x-delay": delay}},
	"fanout":  {"fanout", amqp.Table{"x-delayed-type": "direct"}, amqp.Table{"x-delay": delay}},
	"plugin":  {"x-delayed-message", amqp.Table{"x-delayed-type": "direct"}, amqp.Table{"x-delay": delay}},
	"alibaba": {"direct", nil, amqp.Table{"delay": fmt.Sprint(delay)}},
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func try(connection *amqp.Connection, name string, how way) string {
	channel := must(connection.Channel())
	exchange := "订单延迟-" + name
	check(channel.ExchangeDeclare(exchange, how.kind, true, false, false, false, how.arguments))
	queue := must(channel.QueueDeclare("", false, false, true, false, nil))
	check(channel.QueueBind(queue.Name, "order", exchange, false, nil))
	deliveries := must(channel.Consume(queue.Name, "", false, false, false, false, nil))
	check(channel.Confirm(false))

	sent := time.Now()
	message := amqp.Publishing{Headers: how.headers, DeliveryMode: amqp.Persistent, Body: []byte("你好")}
	confirm := must(channel.PublishWithDeferredConfirmWithContext(context.Background(), exchange, "order", true, false, message))
	if !confirm.Wait() {
		log.Fatal("the publish was nacked")
	}
	got := <-deliveries
	check(got.Ack(false))
	return fmt.Sprintf("%s %s delayed=%t %v", got.Exchange, got.Body, time.Since(sent) >= delay*time.Millisecond, got.Headers)
}

func main() {
	connection := must(amqp.Dial(os.Args[1]))
	var results []chan string
	for _, name := range os.Args[2:] {
		result := make(chan string, 1)
		results = append(results, result)
		go func(name string) { result <- try(connection, name, ways[name]) }(name)
	}
	for _, result := range results {
		fmt.Println(<-result)
	}
	check(connection.Close())
}
