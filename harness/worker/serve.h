/* Answers the parent's requests. */
#ifndef HARNESS_WORKER_SERVE_H
#define HARNESS_WORKER_SERVE_H

#include "harness/worker/worker.h"

worker *serve_begin(const worker_config *config);
void serve_end(worker *self);

/* Answers one request, in self->answer. */
void serve_request(worker *self, const request *asked, const text_list *texts);

/* The whole life of a worker process. False if no parent is there to serve. */
bool serve_parent(void);

#endif
